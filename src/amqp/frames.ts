const method = (classId: number, methodId: number): number => (classId << 16) | methodId;

export const METHOD = {
  heartbeat: 0,
  startOk: method(10, 11),
  tuneOk: method(10, 31),
  open: method(10, 40),
  close: method(10, 50),
  blocked: method(10, 60),
  channelOpen: method(20, 10),
  channelClose: method(20, 40),
  channelCloseOk: method(20, 41),
  exchangeDeclare: method(40, 10),
  exchangeBind: method(40, 30),
  queueDeclare: method(50, 10),
  queueDeclareOk: method(50, 11),
  queueBind: method(50, 20),
  qos: method(60, 10),
  consume: method(60, 20),
  consumeOk: method(60, 21),
  cancel: method(60, 30),
  cancelOk: method(60, 31),
  publish: method(60, 40),
  return: method(60, 50),
  deliver: method(60, 60),
  get: method(60, 70),
  getOk: method(60, 71),
  ack: method(60, 80),
  reject: method(60, 90),
  recover: method(60, 110),
  nack: method(60, 120),
  confirmSelect: method(85, 10),
  txSelect: method(90, 10),
  txCommit: method(90, 20),
  txCommitOk: method(90, 21),
  txRollbackOk: method(90, 31),
} as const;

export const FRAME = { method: 1, header: 2, body: 3, heartbeat: 8 } as const;
export const FRAME_END = 0xce;
/** Type, channel and size come before a frame's payload, and the end marker after it. */
export const FRAME_HEAD = 7;
export const FRAME_OVERHEAD = 8;
/** From the start of a method frame to its arguments, and from that of a header frame to its body size. */
export const ARGUMENTS_AT = 11;
export const PROTOCOL_HEADER: Buffer = Buffer.from('AMQP\x00\x00\x09\x01', 'latin1');

/** A heartbeat, a method frame, or a method with its header and body frames: the bytes from `start` to `end`. */
export interface Command {
  channel: number;
  method: number;
  buffer: Buffer;
  start: number;
  end: number;
}

export function hasContent(id: number): boolean {
  return id === METHOD.publish || id === METHOD.deliver || id === METHOD.return || id === METHOD.getOk;
}

export function frameEnd(buffer: Buffer, start: number): number {
  return start + FRAME_OVERHEAD + buffer.readUInt32BE(start + 3);
}

export function encodeFrame(type: number, channel: number, payload: Buffer): Buffer {
  const frame = Buffer.allocUnsafe(payload.length + FRAME_OVERHEAD);
  frame[0] = type;
  frame.writeUInt16BE(channel, 1);
  frame.writeUInt32BE(payload.length, 3);
  payload.copy(frame, FRAME_HEAD);
  frame[frame.length - 1] = FRAME_END;
  return frame;
}

export function commandOf(buffer: Buffer): Command {
  return {
    channel: buffer.readUInt16BE(1),
    method: buffer.readUInt32BE(FRAME_HEAD),
    buffer,
    start: 0,
    end: buffer.length,
  };
}

export function methodCommand(channel: number, id: number, ...fields: Buffer[]): Command {
  const head = Buffer.allocUnsafe(4);
  head.writeUInt32BE(id);
  return commandOf(encodeFrame(FRAME.method, channel, Buffer.concat([head, ...fields])));
}

/** A copy in which the bytes from `from` to `to` of the method frame are `replacement`. */
export function withArguments(command: Command, from: number, to: number, replacement: Buffer): Command {
  const { buffer, start, end, channel } = command;
  const methodEnd = frameEnd(buffer, start);
  const payload = Buffer.concat([
    buffer.subarray(start + FRAME_HEAD, from),
    replacement,
    buffer.subarray(to, methodEnd - 1),
  ]);
  return commandOf(Buffer.concat([encodeFrame(FRAME.method, channel, payload), buffer.subarray(methodEnd, end)]));
}

/** Says what a client speaks, if its first bytes are not AMQP 0-9-1. */
export function foreignProtocol(head: Buffer): string | undefined {
  const text = head.toString('latin1', 0, 8);
  // RabbitMQ also takes the older spellings that some clients still send.
  if (
    ['\x00\x00\x09\x01', '\x01\x01\x00\x09', '\x01\x01\x08\x00', '\x01\x01\x09\x01'].some(
      (version) => text === `AMQP${version}`,
    )
  ) {
    return undefined;
  }
  if (text.startsWith('AMQP')) return head[5] === 1 ? 'AMQP 1.0' : 'another version of AMQP';
  if (head[0] === 0x16 && head[1] === 3) return 'TLS';
  if (/^(GET|POST|PUT|HEAD|DELETE) /.test(text)) return 'HTTP';
  if (/^(CONNECT|STOMP)\s/.test(text)) return 'STOMP';
  return text.includes('MQ') ? 'MQTT' : `something unknown (0x${head.toString('hex', 0, 8)})`;
}
