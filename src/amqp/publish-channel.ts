import type { Socket } from 'node:net';
import type { Channel } from 'amqplib';
import type { Connection } from './connection.js';
import { FrameWriter } from './frame-writer.js';
import { METHOD } from './frames.js';
import { type Outgoing, PublishEncoder } from './publish-encoder.js';

/** What amqplib has and does not declare. package.json pins its exact version for the sake of these. */
interface Internals {
  ch: number;
  rpc(method: number, fields: object, reply: number): Promise<unknown>;
  connection: {
    stream: Socket;
    frameMax: number;
    channels: { buffer: { write(frame: Buffer): unknown } }[];
  };
}

/** An amqplib channel made for publishing: it writes straight to the socket, and keeps no record of confirms. */
export class PublishChannel {
  private closing = false;
  private readonly internals: Internals;
  private readonly socket: Socket;
  private readonly encoder: PublishEncoder;

  private constructor(readonly events: Channel) {
    this.internals = events as unknown as Internals;
    const { ch, connection } = this.internals;
    this.socket = connection.stream;
    const out = new FrameWriter(this.socket);
    this.encoder = new PublishEncoder(out, ch, connection.frameMax);
    // amqplib's own frames take the same way as ours, which keeps them in order.
    connection.channels[ch]!.buffer.write = (frame) => out.write(frame);
    // amqplib's list of unconfirmed messages would grow without end behind one that is never confirmed.
    events.removeAllListeners('ack').removeAllListeners('nack');
    // A socket can drain within the tick, and a loop that went on from there would never read or see a timer.
    const drained = (): void => void setImmediate(() => events.emit('drain'));
    this.socket.on('drain', drained);
    events.once('close', () => {
      this.closing = true;
      out.flush();
      this.socket.off('drain', drained);
    });
  }

  static async open(connection: Connection): Promise<PublishChannel> {
    return new PublishChannel(await connection.channel());
  }

  /** The socket is full, and `drain` will follow. */
  get congested(): boolean {
    return this.socket.writableNeedDrain;
  }

  /** False if the channel is closed or closing. */
  publish(message: Outgoing): boolean {
    if (this.closing) return false;
    if (this.encoder.write(message)) return true;
    try {
      this.events.publish(message.exchange, message.routingKey, message.body, message.options);
      return true;
    } catch (error) {
      if ((error as Error).name !== 'IllegalOperationError') throw error;
      return false;
    }
  }

  async call(method: 'confirmSelect' | 'txSelect' | 'txCommit'): Promise<void> {
    await this.internals.rpc(METHOD[method], {}, METHOD[method] + 1); // A reply has the next number.
  }

  async close(): Promise<void> {
    this.closing = true;
    await this.events.close().catch(() => {});
  }
}
