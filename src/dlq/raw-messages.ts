// amqplib has no public way to receive or to publish a message's properties as bytes. This file alone reaches inside it.
import type { ConfirmChannel, MessageProperties } from 'amqplib';
import type { Connection } from '../amqp/connection.js';
import { shortString } from './raw-properties.js';

interface Transport {
  frameMax: number;
  sentSinceLastCheck: boolean;
  unparsed: { bytes: Buffer };
  channels: { buffer: { write(bytes: Buffer): boolean } }[];
  recvFrame(): false | { size?: number; fields: RawCarrier };
}

interface ChannelInside {
  ch: number;
  connection: Transport;
  pushConfirmCallback(callback: (error: Error | null) => void): void;
}

export interface RawMessage {
  routingKey: string;
  properties: Buffer;
  body: Buffer;
}

const RAW = Symbol('raw properties');
type RawCarrier = { [RAW]?: Buffer };

const FRAME = { method: 1, header: 2, body: 3, end: 0xce, start: 7, overhead: 8 } as const;
/** Class, weight and body size. */
const HEADER_PREFIX = 12;
const BASIC_CLASS = 60;
const BASIC_PUBLISH = Buffer.of(0, BASIC_CLASS, 0, 40, 0, 0);
const MANDATORY = Buffer.of(1);

/** Makes `rawProperties` work for what this connection receives. */
export function keepRawProperties(connection: Connection): void {
  const transport = connection.model.connection as unknown as Transport;
  const receive = transport.recvFrame.bind(transport);
  transport.recvFrame = () => {
    const { bytes } = transport.unparsed;
    const frame = receive();
    // It calls itself after reading more, so the innermost call is the one that saw the whole frame.
    if (frame && frame.size !== undefined)
      frame.fields[RAW] ??= bytes.subarray(FRAME.start + HEADER_PREFIX, FRAME.start + bytes.readUInt32BE(3));
    return frame;
  };
}

export function rawProperties(properties: MessageProperties): Buffer {
  return (properties as RawCarrier)[RAW]!;
}

/** Publishes as mandatory. Resolves to true on an ack, and to false on a nack or when the channel closes. */
export function publishRaw(channel: ConfirmChannel, exchange: string, message: RawMessage): Promise<boolean> {
  const inside = channel as unknown as ChannelInside;
  const { ch, connection: transport } = inside;
  const { routingKey, properties, body } = message;
  const prefix = Buffer.alloc(HEADER_PREFIX);
  prefix.writeUInt16BE(BASIC_CLASS);
  prefix.writeUInt32BE(body.length, 8);
  const parts = [
    ...frame(FRAME.method, ch, [BASIC_PUBLISH, shortString(exchange), shortString(routingKey), MANDATORY]),
    ...frame(FRAME.header, ch, [prefix, properties]),
  ];
  const most = transport.frameMax - FRAME.overhead;
  for (let at = 0; at < body.length; at += most) parts.push(...frame(FRAME.body, ch, [body.subarray(at, at + most)]));
  transport.sentSinceLastCheck = true;
  transport.channels[ch]!.buffer.write(Buffer.concat(parts));
  return new Promise((resolve) => inside.pushConfirmCallback((error) => resolve(error === null)));
}

const FRAME_END = Buffer.of(FRAME.end);

function frame(type: number, channel: number, payload: Buffer[]): Buffer[] {
  const start = Buffer.allocUnsafe(FRAME.start);
  start[0] = type;
  start.writeUInt16BE(channel, 1);
  start.writeUInt32BE(
    payload.reduce((size, part) => size + part.length, 0),
    3,
  );
  return [start, ...payload, FRAME_END];
}
