import type { Options } from 'amqplib';
import { COPY_BELOW_BYTES, type FrameWriter } from './frame-writer.js';
import { FRAME, FRAME_END, FRAME_HEAD, FRAME_OVERHEAD, METHOD } from './frames.js';

export interface Outgoing {
  exchange: string;
  routingKey: string;
  /** A large one is not copied, so leave it and the options as they are until the outcome. */
  body: Buffer;
  /** A return has no sequence number, so give each message a `messageId` to match it by. */
  options: Options.Publish;
}

const END_BYTE = Buffer.from([FRAME_END]);
const BASIC_CLASS = 60;
const HAS = { contentType: 0x8000, headers: 0x2000, deliveryMode: 0x1000, messageId: 0x80 };
const MAX_SHORT_STRING = 255;

/**
 * Encodes the usual message to the very bytes that amqplib would, at a fraction of the cost: amqplib allocates four
 * buffers for each, and that is most of a publisher's CPU. Any other message is left to amqplib.
 */
export class PublishEncoder {
  private route: { exchange: string; routingKey: string; mandatory: boolean; frame: Buffer } | undefined;

  constructor(
    private readonly out: FrameWriter,
    private readonly channel: number,
    private readonly frameMax: number,
  ) {}

  /** False, with nothing written, if the message is not a usual one. */
  write({ exchange, routingKey, body, options }: Outgoing): boolean {
    if (!Buffer.isBuffer(body) || !options) return false;
    for (const key in options) {
      if (key !== 'persistent' && key !== 'mandatory' && key !== 'messageId' && key !== 'contentType') return false;
    }
    const { persistent, mandatory, messageId, contentType } = options;
    const method = this.methodFrame(exchange, routingKey, Boolean(mandatory));
    const headerBytes = 18 + sizeOf(contentType) + (persistent === undefined ? 0 : 1) + sizeOf(messageId);
    if (!method || Number.isNaN(headerBytes)) return false;

    let at = this.out.claim(method.length + headerBytes + FRAME_OVERHEAD);
    const { slab } = this.out;
    slab.set(method, at);
    at = this.startFrame(slab, at + method.length, FRAME.header, headerBytes);
    at = slab.writeUInt32BE(BASIC_CLASS << 16, at);
    at = slab.writeUInt32BE(body.length, slab.writeUInt32BE(0, at));
    const flags =
      HAS.headers |
      (contentType === undefined ? 0 : HAS.contentType) |
      (persistent === undefined ? 0 : HAS.deliveryMode) |
      (messageId === undefined ? 0 : HAS.messageId);
    at = writeShortString(slab, slab.writeUInt16BE(flags, at), contentType);
    at = slab.writeUInt32BE(0, at); // An empty table of headers.
    if (persistent !== undefined) slab[at++] = persistent ? 2 : 1;
    slab[writeShortString(slab, at, messageId)] = FRAME_END;

    const most = this.frameMax - FRAME_OVERHEAD;
    for (let from = 0; from < body.length; from += most) {
      this.bodyFrame(body.length <= most ? body : body.subarray(from, from + most));
    }
    return true;
  }

  private bodyFrame(part: Buffer): void {
    const copied = part.length < COPY_BELOW_BYTES;
    const start = this.out.claim(copied ? part.length + FRAME_OVERHEAD : FRAME_HEAD);
    const { slab } = this.out;
    const at = this.startFrame(slab, start, FRAME.body, part.length);
    if (copied) {
      slab.set(part, at);
      slab[at + part.length] = FRAME_END;
    } else {
      this.out.pass(part);
      this.out.pass(END_BYTE); // At once, or another channel's frame could come between.
    }
  }

  private methodFrame(exchange: string, routingKey: string, mandatory: boolean): Buffer | undefined {
    const { route } = this;
    if (route && route.exchange === exchange && route.routingKey === routingKey && route.mandatory === mandatory) {
      return route.frame;
    }
    const bytes = 7 + sizeOf(exchange ?? null) + sizeOf(routingKey ?? null);
    if (Number.isNaN(bytes)) return undefined;
    const frame = Buffer.allocUnsafe(bytes + FRAME_OVERHEAD);
    let at = frame.writeUInt32BE(METHOD.publish, this.startFrame(frame, 0, FRAME.method, bytes));
    at = writeShortString(frame, frame.writeUInt16BE(0, at), exchange);
    at = writeShortString(frame, at, routingKey);
    frame[at] = Number(mandatory);
    frame[at + 1] = FRAME_END;
    this.route = { exchange, routingKey, mandatory, frame };
    return frame;
  }

  private startFrame(buffer: Buffer, at: number, type: number, bytes: number): number {
    buffer[at] = type;
    return buffer.writeUInt32BE(bytes, buffer.writeUInt16BE(this.channel, at + 1));
  }
}

/** The bytes of a short string, none if it is absent, and NaN for what cannot be one. */
function sizeOf(text: unknown): number {
  if (text === undefined) return 0;
  const bytes = typeof text === 'string' ? Buffer.byteLength(text) : Infinity;
  return bytes > MAX_SHORT_STRING ? NaN : bytes + 1;
}

function writeShortString(buffer: Buffer, at: number, text: string | undefined): number {
  if (text === undefined) return at;
  const bytes = buffer.write(text, at + 1);
  buffer[at] = bytes;
  return at + 1 + bytes;
}
