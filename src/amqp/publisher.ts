import type { Message } from 'amqplib';
import type { Connection } from './connection.js';
import { PublishChannel } from './publish-channel.js';
import type { Outgoing } from './publish-encoder.js';
import { Returns } from './returns.js';

export type { Outgoing };

/**
 * `tx` commits what was published in one tick, and takes nothing more until the answer.
 * `none` calls a message confirmed as soon as it is written, which is what makes it unsafe.
 */
export type ConfirmMode = 'single' | 'batch' | 'async' | 'tx' | 'none';

/** After `timeout` and `closed` the broker may or may not have the message. */
export type Outcome = 'confirmed' | 'nacked' | 'returned' | 'timeout' | 'closed';

export interface PublisherOptions<M> {
  mode: ConfirmMode;
  /** The most messages that may await a confirm: the window of `async`, the size of a `batch` or a `tx`. */
  limit: number;
  timeoutMs: number;
  /**
   * Called exactly once for each message. It must not throw.
   * A batch stands or falls as one, so there `outcome` is the batch's, and `own` is what became of this message.
   */
  onOutcome(message: M, outcome: Outcome, own: Outcome): void;
}

interface Sent<M> {
  message: M;
  sentAt: number;
  outcome: Outcome | undefined;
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
  private readonly pending = new Map<number, Sent<M>>();
  /** No tag below this is pending. */
  private oldestTag = 1;
  private nextTag = 1;
  private readonly returns = new Returns();
  private batch: Sent<M>[] = [];
  private transaction: 'none' | 'open' | 'committing' = 'none';
  private congested = false;
  private waiting: (() => void)[] = [];
  private readonly timer: NodeJS.Timeout;

  private constructor(
    private readonly channel: PublishChannel,
    private readonly options: PublisherOptions<M>,
  ) {
    this.limit = options.mode === 'single' ? 1 : options.limit;
    this.timer = setInterval(() => this.expire(), Math.min(options.timeoutMs / 4, 250)).unref();
    channel.events
      .on('ack', (confirm: Confirm) => this.confirm(confirm, 'confirmed'))
      .on('nack', (confirm: Confirm) => this.confirm(confirm, 'nacked'))
      .on('return', (message: Message) => this.returns.add(message, this.nextTag - 1))
      .on('error', (error: Error) => (this.failure = error.message))
      .on('close', () => this.abandon())
      .on('drain', () => {
        this.congested = channel.congested;
        this.wake();
      });
  }

  static async open<M extends Outgoing>(connection: Connection, options: PublisherOptions<M>): Promise<Publisher<M>> {
    const channel = await PublishChannel.open(connection);
    const publisher = new Publisher(channel, options);
    if (options.mode !== 'none') await channel.call(options.mode === 'tx' ? 'txSelect' : 'confirmSelect');
    return publisher;
  }

  /** How many messages may be published now. */
  get room(): number {
    if (!this.isOpen || this.congested || this.transaction === 'committing') return 0;
    return this.limit - (this.options.mode === 'batch' ? this.batch.length : this.pending.size);
  }

  publish(message: M): void {
    const { mode } = this.options;
    if (this.isOpen && this.transaction === 'committing') throw new Error('A publish must wait for the commit.');
    if (!this.channel.publish(message)) return this.options.onOutcome(message, 'closed', 'closed');
    this.congested ||= this.channel.congested;
    if (mode === 'none') return this.options.onOutcome(message, 'confirmed', 'confirmed');
    const sent = { message, sentAt: performance.now(), outcome: undefined };
    this.pending.set(this.nextTag++, sent);
    if (mode === 'batch') this.batch.push(sent);
    else if (mode === 'tx' && this.transaction === 'none') {
      this.transaction = 'open';
      process.nextTick(() => this.commit());
    }
  }

  /** Resolves when there is room, or the channel has closed. */
  async ready(): Promise<void> {
    while (this.isOpen && this.room <= 0) await this.change();
  }

  /** Resolves when every message has its outcome. */
  async flush(): Promise<void> {
    while (this.pending.size > 0) await this.change();
  }

  close(): Promise<void> {
    return this.channel.close();
  }

  private commit(): void {
    this.transaction = 'committing';
    const all = { deliveryTag: this.nextTag - 1, multiple: true };
    this.channel.call('txCommit').then(
      () => {
        this.transaction = 'none';
        this.confirm(all, 'confirmed');
      },
      () => {}, // A commit fails only with its channel.
    );
  }

  private confirm({ deliveryTag, multiple }: Confirm, outcome: Outcome): void {
    if (multiple) {
      // In a cumulative confirm, 0 stands for all.
      const last = Math.min(deliveryTag || Infinity, this.nextTag - 1);
      while (this.oldestTag <= last) this.resolve(this.oldestTag++, outcome);
    } else this.resolve(deliveryTag, outcome);
    this.wake();
  }

  private resolve(tag: number, outcome: Outcome): void {
    const sent = this.pending.get(tag);
    if (!sent) return; // It was confirmed out of order, or timed out.
    this.pending.delete(tag);
    if (outcome === 'confirmed' && this.returns.include(sent.message, tag)) outcome = 'returned';
    if (this.options.mode !== 'batch') return this.options.onOutcome(sent.message, outcome, outcome);
    sent.outcome = outcome;
    if (this.pending.size > 0) return;
    const { batch } = this;
    this.batch = [];
    const ofBatch = batch.findLast((member) => member.outcome !== 'confirmed')?.outcome ?? 'confirmed';
    for (const member of batch) this.options.onOutcome(member.message, ofBatch, member.outcome!);
  }

  private expire(): void {
    const sentBefore = performance.now() - this.options.timeoutMs;
    while (this.oldestTag < this.nextTag && (this.pending.get(this.oldestTag)?.sentAt ?? -Infinity) <= sentBefore) {
      this.resolve(this.oldestTag++, 'timeout');
    }
    this.returns.forgetBefore(this.oldestTag);
    this.wake();
  }

  private abandon(): void {
    this.isOpen = false;
    clearInterval(this.timer);
    this.confirm({ deliveryTag: 0, multiple: true }, 'closed');
  }

  private change(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private wake(): void {
    if (this.waiting.length > 0) for (const resolve of this.waiting.splice(0)) resolve();
  }
}
