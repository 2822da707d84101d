import {
  ARGUMENTS_AT,
  type Command,
  commandOf,
  FRAME,
  FRAME_END,
  FRAME_HEAD,
  frameEnd,
  hasContent,
  METHOD,
} from './frames.js';

/** RabbitMQ's own ceiling for a message. */
const MAX_MESSAGE_BYTES = 512 * 2 ** 20;

export class FrameError extends Error {}

interface PartialMessage {
  frames: Buffer[];
  /** Undefined until the header frame has come. */
  bodyToCome: number | undefined;
}

/**
 * Cuts a byte stream into commands. A message comes out whole when its last frame arrives, which is also when the
 * broker would act on it, so frames of other channels that lay between its frames come out before it.
 */
export class CommandReader {
  private buffer: Buffer = Buffer.alloc(0);
  private at = 0;
  private arrived: Buffer[] = [];
  private available = 0;
  private needed = FRAME_HEAD;
  private readonly partials = new Map<number, PartialMessage>();

  push(chunk: Buffer): void {
    this.arrived.push(chunk);
    this.available += chunk.length;
  }

  next(): Command | undefined {
    while (this.hasFrame()) {
      const { buffer, at: start } = this;
      const type = buffer[start];
      const channel = buffer.readUInt16BE(start + 1);
      const frameStop = frameEnd(buffer, start);
      if (buffer[frameStop - 1] !== FRAME_END) throw new FrameError('a frame does not end where its size says');
      const method = type === FRAME.method ? buffer.readUInt32BE(start + FRAME_HEAD) : METHOD.heartbeat;
      const alone = type === FRAME.heartbeat || (type === FRAME.method && !hasContent(method));
      const end = alone ? frameStop : type === FRAME.method ? messageEnd(buffer, frameStop, channel) : undefined;
      this.at = end ?? frameStop;
      this.available -= this.at - start;
      if (type === FRAME.method && this.partials.size > 0 && this.partials.has(channel)) {
        throw new FrameError(`a method on channel ${channel} came in the middle of a message`);
      }
      if (end !== undefined) return { channel, method, buffer, start, end };
      const whole = this.assemble(channel, buffer.subarray(start, frameStop));
      if (whole) return whole;
    }
    return undefined;
  }

  private hasFrame(): boolean {
    while (this.available >= this.needed) {
      if (this.buffer.length - this.at < this.needed) {
        const parts = this.at < this.buffer.length ? [this.buffer.subarray(this.at), ...this.arrived] : this.arrived;
        this.buffer = parts.length === 1 ? parts[0]! : Buffer.concat(parts);
        this.at = 0;
        this.arrived = [];
      }
      const size = frameEnd(this.buffer, this.at) - this.at;
      if (size > MAX_MESSAGE_BYTES) throw new FrameError(`a frame claims ${size} bytes`);
      const whole = this.buffer.length - this.at >= size;
      this.needed = whole ? FRAME_HEAD : size;
      if (whole) return true;
    }
    return false;
  }

  private assemble(channel: number, frame: Buffer): Command | undefined {
    if (frame[0] === FRAME.method) return void this.partials.set(channel, { frames: [frame], bodyToCome: undefined });
    const partial = this.partials.get(channel);
    if (!partial || frame[0] !== (partial.bodyToCome === undefined ? FRAME.header : FRAME.body)) {
      throw new FrameError(`a frame of type ${frame[0]} on channel ${channel} is out of place`);
    }
    partial.frames.push(frame);
    partial.bodyToCome =
      partial.bodyToCome === undefined ? bodySize(frame, 0) : partial.bodyToCome - frame.readUInt32BE(3);
    if (partial.bodyToCome > MAX_MESSAGE_BYTES) throw new FrameError(`a message claims ${partial.bodyToCome} bytes`);
    if (partial.bodyToCome > 0) return undefined;
    this.partials.delete(channel);
    return commandOf(Buffer.concat(partial.frames));
  }
}

function bodySize(buffer: Buffer, header: number): number {
  return buffer.readUInt32BE(header + ARGUMENTS_AT) * 2 ** 32 + buffer.readUInt32BE(header + ARGUMENTS_AT + 4);
}

/** Where the message ends, if all its frames follow one another in this buffer, so that nothing need be copied. */
function messageEnd(buffer: Buffer, header: number, channel: number): number | undefined {
  let at = endOfNext(buffer, header, FRAME.header, channel);
  if (at === undefined) return undefined;
  for (let toCome = bodySize(buffer, header); toCome > 0;) {
    const end = endOfNext(buffer, at, FRAME.body, channel);
    if (end === undefined) return undefined;
    toCome -= buffer.readUInt32BE(at + 3);
    at = end;
  }
  return at;
}

function endOfNext(buffer: Buffer, at: number, type: number, channel: number): number | undefined {
  if (at + FRAME_HEAD > buffer.length || buffer[at] !== type || buffer.readUInt16BE(at + 1) !== channel)
    return undefined;
  const end = frameEnd(buffer, at);
  return buffer[end - 1] === FRAME_END ? end : undefined;
}
