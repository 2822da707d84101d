import type { Channel, Message } from 'amqplib';
import type { Connection } from '../amqp/connection.js';
import { CannotRunError } from '../model/errors.js';
import { within } from '../system/wait.js';
import { type Death, deathOf } from './death.js';
import type { Declaration } from './inspect.js';
import { keepRawProperties } from './raw-messages.js';

export interface Letter extends Message {
  death: Death;
  lane: Lane;
}

/** A channel, and how many of its deliveries are not acked. */
interface Lane {
  channel: Channel;
  unacked: number;
}

/** The broker searches a channel's unacked messages at each ack, so one channel must not hold too many. */
const LANE_CAPACITY = 2000;
const MAX_BATCH = 1000;
const BATCH_BYTES = 32 << 20;
/** A size shows only once the message has come, so batches start small and at most double. */
const FIRST_BATCH = 4;
const SILENCE_MS = 1000;
const PATIENCE_MS = 15_000;

/** Takes exactly as many messages as are asked for: one prefetched and given back would count towards a delivery limit. */
export class Reader {
  private readonly lanes: Lane[] = [];
  private readonly turns: (Lane | undefined)[] = [undefined, undefined];
  private batchSize = FIRST_BATCH;

  constructor(
    private readonly connection: Connection,
    private readonly queue: string,
    private readonly declaration: Declaration,
  ) {
    keepRawProperties(connection);
  }

  /** Up to `most` messages, and none once the queue is empty. */
  async take(most: number): Promise<Letter[]> {
    const lane = await this.lane();
    const count = Math.min(most, this.batchSize);
    // An auto-delete queue goes, messages and all, with its last consumer.
    const messages = await (this.declaration.mayAutoDelete ? this.get(lane, count) : this.consume(lane, count));
    lane.unacked += messages.length;
    const largest = Math.max(1, ...messages.map(({ content }) => content.length));
    this.batchSize = Math.min(MAX_BATCH, 2 * this.batchSize, Math.ceil(BATCH_BYTES / largest));
    return messages.map(({ fields, properties, content }) => ({
      fields,
      properties,
      content,
      lane,
      death: deathOf(properties, this.queue),
    }));
  }

  async *batches(total: number): AsyncGenerator<Letter[]> {
    while (total > 0) {
      const batch = await this.take(total);
      if (batch.length === 0) return;
      total -= batch.length;
      yield batch;
    }
  }

  remove(letters: Letter[]): void {
    const lane = letters[0]?.lane;
    if (lane?.unacked === letters.length && letters.every((letter) => letter.lane === lane)) {
      lane.channel.ackAll();
      lane.unacked = 0;
      return;
    }
    for (const letter of letters) {
      letter.lane.channel.ack(letter);
      letter.lane.unacked--;
    }
  }

  /** Lets the acks reach the queue, and gives back all that was not removed. */
  async close(): Promise<void> {
    for (const { channel } of this.lanes.splice(0)) {
      await channel.checkQueue(this.queue);
      await channel.close();
    }
  }

  /** Two take turns, so that one batch can be acked as a whole while the next arrives. */
  private async lane(): Promise<Lane> {
    let lane = this.turns.shift();
    if (!lane || lane.unacked >= LANE_CAPACITY)
      this.lanes.push((lane = { channel: await this.connection.channel(), unacked: 0 }));
    this.turns.push(lane);
    return lane;
  }

  private async get({ channel }: Lane, count: number): Promise<Message[]> {
    const messages: Message[] = [];
    while (messages.length < count) {
      const message = await channel.get(this.queue);
      if (!message) break;
      messages.push(message);
    }
    return messages;
  }

  /** A consumer for this batch alone. It acks nothing while it lives, so its prefetch is all that it can be sent. */
  private async consume({ channel }: Lane, most: number): Promise<Message[]> {
    const ready = async (): Promise<number> => (await channel.checkQueue(this.queue)).messageCount;
    const count = Math.min(most, await ready());
    const messages: Message[] = [];
    if (count === 0) return messages;
    await channel.prefetch(count);
    let fill: (full: true) => void;
    const filled = new Promise<true>((resolve) => (fill = resolve));
    const { consumerTag } = await channel.consume(this.queue, (message) => {
      if (message && messages.push(message) === count) fill(true);
    });
    // Another consumer or a TTL may have taken some of what was counted.
    for (let seen = 0, silentMs = 0; !(await within(SILENCE_MS, filled)); seen = messages.length) {
      silentMs = messages.length === seen ? silentMs + SILENCE_MS : 0;
      if (silentMs > 0 && (await ready()) === 0) break;
      if (silentMs < PATIENCE_MS) continue;
      if (messages.length > 0) break;
      throw new CannotRunError(
        'queue-unavailable',
        `"${this.queue}" delivers nothing: another client may be its single active consumer.`,
      );
    }
    await channel.cancel(consumerTag);
    return messages;
  }
}
