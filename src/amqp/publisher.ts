import type { Channel, Message, Options } from 'amqplib';
import type { Connection } from './connection.js';

/** `none` calls a message confirmed as soon as it is written, which is what makes it unsafe. */
export type ConfirmMode = 'single' | 'batch' | 'async' | 'none';

/** After `timeout` and `closed` the broker may or may not have the message. */
export type Outcome = 'confirmed' | 'nacked' | 'returned' | 'timeout' | 'closed';

export interface Outgoing {
  exchange: string;
  routingKey: string;
  body: Buffer;
  /** A return has no sequence number, so give each message a `messageId` to match it by. */
  options: Options.Publish;
}

export interface PublisherOptions<M> {
  mode: ConfirmMode;
  /** The most messages that may await a confirm: the window of `async`, the size of a `batch`. */
  limit: number;
  timeoutMs: number;
  /** Called exactly once for each message. It must not throw. */
  onOutcome(message: M, outcome: Outcome): void;
}

interface Pending<M> {
  message: M;
  sentAt: number;
  returned: boolean;
}

interface Confirm {
  deliveryTag: number;
  multiple: boolean;
}

/** Publishes on a channel of its own, and tells what became of every message. */
export class Publisher<M extends Outgoing = Outgoing> {
  isOpen = true;
  /** Why the broker closed the channel, if it did. */
  failure: string | undefined;
  private readonly limit: number;
  private readonly pending = new Map<number, Pending<M>>();
  private nextTag = 1;
  private batch: M[] = [];
  private batchOutcome: Outcome = 'confirmed';
  private congested = false;
  private waiting: (() => void)[] = [];
  private readonly timer: NodeJS.Timeout;

  private constructor(
    private readonly channel: Channel,
    private readonly options: PublisherOptions<M>,
  ) {
    this.limit = options.mode === 'single' ? 1 : options.limit;
    this.timer = setInterval(() => this.expire(), Math.min(options.timeoutMs / 4, 250)).unref();
    channel.on('ack', (confirm: Confirm) => this.confirm(confirm, 'confirmed'));
    channel.on('nack', (confirm: Confirm) => this.confirm(confirm, 'nacked'));
    channel.on('return', (message: Message) => this.markReturned(message));
    channel.on('error', (error: Error) => (this.failure = error.message));
    channel.on('close', () => this.abandon());
    channel.on('drain', () => {
      this.congested = false;
      this.wake();
    });
  }

  static async open<M extends Outgoing>(connection: Connection, options: PublisherOptions<M>): Promise<Publisher<M>> {
    return new Publisher(await (options.mode === 'none' ? connection.channel() : connection.confirmChannel()), options);
  }

  /** How many messages may be published now. */
  get room(): number {
    if (!this.isOpen || this.congested) return 0;
    return this.limit - (this.options.mode === 'batch' ? this.batch.length : this.pending.size);
  }

  publish(message: M): void {
    try {
      if (!this.channel.publish(message.exchange, message.routingKey, message.body, message.options)) {
        this.congested = true;
      }
    } catch (error) {
      if ((error as Error).name !== 'IllegalOperationError') throw error;
      return this.options.onOutcome(message, 'closed');
    }
    if (this.options.mode === 'none') return this.options.onOutcome(message, 'confirmed');
    if (this.options.mode === 'batch') this.batch.push(message);
    this.pending.set(this.nextTag++, { message, sentAt: performance.now(), returned: false });
  }

  /** Resolves when there is room, or the channel has closed. */
  async ready(): Promise<void> {
    while (this.isOpen && this.room <= 0) await this.change();
  }

  /** Resolves when every message has its outcome. */
  async flush(): Promise<void> {
    while (this.pending.size > 0) await this.change();
  }

  async close(): Promise<void> {
    await this.channel.close().catch(() => {});
  }

  private confirm({ deliveryTag, multiple }: Confirm, outcome: Outcome): void {
    if (multiple) {
      for (const tag of this.pending.keys()) {
        if (tag > deliveryTag) break;
        this.resolve(tag, outcome);
      }
    } else this.resolve(deliveryTag, outcome);
    this.wake();
  }

  private resolve(tag: number, outcome: Outcome): void {
    const pending = this.pending.get(tag);
    if (!pending) return; // It had timed out.
    this.pending.delete(tag);
    if (pending.returned) outcome = 'returned';
    if (this.options.mode !== 'batch') return this.options.onOutcome(pending.message, outcome);
    // A batch stands or falls as one.
    if (outcome !== 'confirmed') this.batchOutcome = outcome;
    if (this.pending.size > 0) return;
    const { batch, batchOutcome } = this;
    this.batch = [];
    this.batchOutcome = 'confirmed';
    for (const message of batch) this.options.onOutcome(message, batchOutcome);
  }

  /** Every message that it could be is marked: sending one twice is safe, and calling one sent is not. */
  private markReturned({ fields, properties }: Message): void {
    for (const pending of this.pending.values()) {
      const { options, routingKey } = pending.message;
      if (options.messageId === properties.messageId && routingKey === fields.routingKey) pending.returned = true;
    }
  }

  private expire(): void {
    const sentBefore = performance.now() - this.options.timeoutMs;
    for (const [tag, { sentAt }] of this.pending) {
      if (sentAt > sentBefore) break;
      this.resolve(tag, 'timeout');
    }
    this.wake();
  }

  private abandon(): void {
    this.isOpen = false;
    clearInterval(this.timer);
    for (const tag of this.pending.keys()) this.resolve(tag, 'closed');
    this.wake();
  }

  private change(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}
