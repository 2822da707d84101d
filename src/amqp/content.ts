import { FieldReader, type Table, unsigned } from './fields.js';
import { ARGUMENTS_AT, type Command, commandOf, encodeFrame, FRAME, FRAME_HEAD, frameEnd } from './frames.js';

/** The properties that relcheck reads, by their place in a header frame. */
export const PROPERTY = { headers: 2, deliveryMode: 3, correlationId: 5, expiration: 7, messageId: 8 } as const;
const PRIORITY = 4;
const FLAGS_AT = ARGUMENTS_AT + 8;

/** Where a message's property starts in its buffer, or -1 if it has none. */
export function propertyAt({ buffer, start }: Command, property: number): number {
  let at = frameEnd(buffer, start) + FLAGS_AT;
  const flags = buffer.readUInt16BE(at);
  if ((flags & (0x8000 >> property)) === 0) return -1;
  at += 2;
  for (let earlier = 0; earlier < property; earlier++) {
    if ((flags & (0x8000 >> earlier)) === 0) continue;
    if (earlier === PROPERTY.headers) at += 4 + buffer.readUInt32BE(at);
    else at += earlier === PROPERTY.deliveryMode || earlier === PRIORITY ? 1 : 1 + buffer[at]!;
  }
  return at;
}

export function isPersistent(command: Command): boolean {
  return command.buffer[propertyAt(command, PROPERTY.deliveryMode)] === 2;
}

export function headersOf(command: Command): Table {
  const at = propertyAt(command, PROPERTY.headers);
  return at === -1 ? {} : new FieldReader(command.buffer, at).table();
}

export function bodyOf({ buffer, start, end }: Command): Buffer {
  const parts: Buffer[] = [];
  for (let at = frameEnd(buffer, frameEnd(buffer, start)); at < end; at = frameEnd(buffer, at)) {
    parts.push(buffer.subarray(at + FRAME_HEAD, frameEnd(buffer, at) - 1));
  }
  return parts.length === 1 ? parts[0]! : Buffer.concat(parts);
}

/** A copy of the message with another body, which must fit in one frame. */
export function withBody({ buffer, start, channel }: Command, body: Buffer): Command {
  const header = frameEnd(buffer, start);
  const copy = Buffer.concat([
    buffer.subarray(start, frameEnd(buffer, header)),
    encodeFrame(FRAME.body, channel, body),
  ]);
  unsigned(body.length, 8).copy(copy, header - start + ARGUMENTS_AT);
  return commandOf(copy);
}
