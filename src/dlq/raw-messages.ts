// amqplib has no public way to receive or to publish a message's properties as bytes.
import type { ConfirmChannel, MessageProperties } from 'amqplib';
import type { Connection } from '../amqp/connection.js';
import { shortString, unsigned } from '../amqp/fields.js';
import { encodeFrame, FRAME, FRAME_HEAD, FRAME_OVERHEAD, frameEnd, METHOD } from '../amqp/frames.js';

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
  exchange: string;
  routingKey: string;
  properties: Buffer;
  body: Buffer;
}

const RAW = Symbol('raw properties');
type RawCarrier = { [RAW]?: Buffer };

/** Class, weight and body size. */
const BASIC_HEADER = Buffer.concat([unsigned(60, 2), unsigned(0, 2), unsigned(0, 8)]);
const BASIC_PUBLISH = Buffer.concat([unsigned(METHOD.publish, 4), unsigned(0, 2)]);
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
      frame.fields[RAW] ??= bytes.subarray(FRAME_HEAD + BASIC_HEADER.length, frameEnd(bytes, 0) - 1);
    return frame;
  };
}

export function rawProperties(properties: MessageProperties): Buffer {
  return (properties as RawCarrier)[RAW]!;
}

/** Properties go in one frame. The broker delivers those that x-death has made larger, but hangs up on their sender. */
export function fitsFrame(connection: Connection, { properties }: RawMessage): boolean {
  const { frameMax } = connection.model.connection as unknown as Transport;
  return FRAME_OVERHEAD + BASIC_HEADER.length + properties.length <= frameMax;
}

/** Publishes as mandatory, in one write. Each answer is true for an ack, and false for a nack or a closed channel. */
export function publishRaw(channel: ConfirmChannel, messages: RawMessage[]): Promise<boolean[]> {
  const inside = channel as unknown as ChannelInside;
  const { ch, connection: transport } = inside;
  const most = transport.frameMax - FRAME_OVERHEAD;
  const frames: Buffer[] = [];
  let route: { exchange: string; routingKey: string; frame: Buffer } | undefined;
  for (const { exchange, routingKey, properties, body } of messages) {
    if (route?.exchange !== exchange || route.routingKey !== routingKey) {
      const method = Buffer.concat([BASIC_PUBLISH, shortString(exchange), shortString(routingKey), MANDATORY]);
      route = { exchange, routingKey, frame: encodeFrame(FRAME.method, ch, method) };
    }
    const header = Buffer.concat([BASIC_HEADER, properties]);
    header.writeUInt32BE(body.length, BASIC_HEADER.length - 4);
    frames.push(route.frame, encodeFrame(FRAME.header, ch, header));
    for (let at = 0; at < body.length; at += most)
      frames.push(encodeFrame(FRAME.body, ch, body.subarray(at, at + most)));
  }
  transport.sentSinceLastCheck = true;
  transport.channels[ch]!.buffer.write(Buffer.concat(frames));
  return Promise.all(
    messages.map(
      () => new Promise<boolean>((resolve) => inside.pushConfirmCallback((error) => resolve(error === null))),
    ),
  );
}
