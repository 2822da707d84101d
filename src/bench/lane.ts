import type { Connection } from '../amqp/connection.js';
import { type Outcome, type Outgoing, Publisher } from '../amqp/publisher.js';
import { type ConfirmCase, type ConfirmSettings, inFlightLimit } from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { CannotRunError, messageOf } from '../model/errors.js';
import { blockedMessage } from './ask-broker.js';
import type { AuditedQueue } from './audited-queue.js';
import type { Latencies } from './latencies.js';
import type { Schedule } from './schedule.js';

const MAX_TRIES = 10;
const WATCH_EVERY_MS = 100;

/** The warm-up or the measured part of a run, which all its publishers share. */
export interface Phase {
  schedule: Schedule;
  nackRate: number;
  /** From a message's first or intended send to its confirm. */
  latencies?: Latencies;
  /** From its last publish, which is what a timeout sees, where that can differ. */
  waits?: Latencies;
  counts: { messages: number; nacked: number; resent: number };
}

interface Probe extends Outgoing {
  startedAt: number;
  sentAt: number;
  tries: number;
}

/** One publisher on a connection of its own. Of N lanes, each sends every Nth message of the schedule. */
export class Lane {
  nextIndex = 0;
  private publisher!: Publisher<Probe>;
  private phase!: Phase;
  private queue!: AuditedQueue;
  private failed: Probe[] = [];
  private error: CannotRunError | undefined;
  private busySince: number | undefined;
  private rouse: (() => void) | undefined;
  private readonly options: Outgoing['options'];
  private readonly watch = setInterval(() => this.checkBroker(), WATCH_EVERY_MS);

  constructor(
    private readonly connection: Connection,
    private readonly one: ConfirmCase,
    private readonly settings: ConfirmSettings,
    private readonly body: Buffer,
  ) {
    this.options = { persistent: !settings.transient, mandatory: true };
  }

  async open(): Promise<void> {
    this.publisher = await Publisher.open<Probe>(this.connection, {
      mode: this.one.mode,
      limit: inFlightLimit(this.one),
      timeoutMs: this.settings.confirmTimeoutMs,
      onOutcome: (probe, outcome, own) => this.settle(probe, outcome, own),
    }).catch((error: unknown) => this.lost(messageOf(error)));
  }

  /** Publishes until the schedule ends or the queue is full, and every message is confirmed. */
  async run(phase: Phase, queue: AuditedQueue): Promise<void> {
    this.phase = phase;
    this.queue = queue;
    for (;;) {
      this.busySince = performance.now();
      if (this.error || !this.publisher.isOpen) await this.recover();
      if (this.publisher.room <= 0) await this.publisher.ready();
      else if (this.fill() > 0) {
        if (this.one.batchSize) await this.publisher.flush();
      } else if (this.hasMore(performance.now())) await this.rest();
      else {
        await this.publisher.flush();
        if (this.failed.length === 0 && !this.error) break;
      }
    }
    // With no confirms, only the answer to something sent later shows that the broker has read it all.
    if (this.one.mode === 'none') {
      await this.connection
        .channel()
        .then((channel) => channel.close())
        .catch((error: unknown) => this.lost(messageOf(error)));
      if (!this.publisher.isOpen) await this.recover();
    }
    this.busySince = undefined;
  }

  async close(): Promise<void> {
    clearInterval(this.watch);
    if (this.busySince === undefined) return this.connection.close();
    this.fail('interrupted', 'The run was stopped.');
  }

  private hasMore(now: number): boolean {
    return this.phase.schedule.includes(this.nextIndex, now) && !this.queue.isFull(now);
  }

  /** Sends what has failed, or else what is due. A batch goes whole, however full the socket is. */
  private fill(): number {
    const { batchSize } = this.one;
    const again = this.failed.length > 0;
    let sent = 0;
    for (; batchSize ? sent < batchSize : this.publisher.room > 0; sent++) {
      const probe = again ? this.nextFailed() : this.nextDue();
      if (!probe) break;
      this.queue.sent++;
      this.publisher.publish(probe);
    }
    return sent;
  }

  private nextFailed(): Probe | undefined {
    const probe = this.failed.pop();
    if (!probe) return undefined;
    this.phase.counts.resent++;
    return { ...probe, routingKey: this.queue.name, sentAt: performance.now(), tries: probe.tries + 1 };
  }

  private nextDue(): Probe | undefined {
    const { schedule, nackRate, counts } = this.phase;
    const index = this.nextIndex;
    const now = performance.now();
    if (!this.hasMore(now) || schedule.waitMs(index, now) > 0) return undefined;
    this.nextIndex += this.one.publishers;
    // Evenly spaced, so that the same messages fail in every mode.
    const doomed = nackRate > 0 && Math.floor((index + 1) * nackRate + 1e-9) > Math.floor(index * nackRate + 1e-9);
    if (doomed) counts.nacked++;
    return {
      exchange: '',
      routingKey: doomed ? this.queue.refuser : this.queue.name,
      body: this.body,
      options: this.options,
      startedAt: schedule.latencyFrom(index, now),
      sentAt: now,
      tries: 1,
    };
  }

  private settle(probe: Probe, outcome: Outcome, own: Outcome): void {
    if (own === 'confirmed') this.queue.acked++;
    if (outcome !== 'confirmed') return this.retry(probe, outcome);
    this.queue.confirmed++;
    this.phase.counts.messages++;
    if (this.one.mode === 'none') return;
    const now = performance.now();
    this.phase.latencies?.record(now - probe.startedAt);
    this.phase.waits?.record(now - probe.sentAt);
    const { callbackCostMs } = this.settings;
    if (callbackCostMs > 0) while (performance.now() - now < callbackCostMs);
  }

  private retry(probe: Probe, outcome: Outcome): void {
    if (outcome === 'timeout') return this.failSilent();
    if (outcome === 'returned') return this.fail('queue-gone', `The queue ${this.queue.name} went away in the run.`);
    if (probe.tries >= MAX_TRIES) {
      const message = `The broker refused a message ${MAX_TRIES} times. Does a policy limit the length of ${this.queue.name}?`;
      return this.fail('broker-refused', message);
    }
    this.failed.push(probe);
    this.rouse?.();
  }

  private rest(): Promise<void> {
    this.busySince = Infinity;
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.phase.schedule.waitMs(this.nextIndex, performance.now()));
      this.rouse = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** A transaction has no nack: the broker closes the channel instead. Any other close ends the run. */
  private async recover(): Promise<void> {
    const { failure } = this.publisher;
    if (!this.error && failure?.includes('partial tx completion')) return this.open();
    this.lost(this.error?.message ?? failure ?? (await this.connection.closed));
  }

  private lost(cause: string): never {
    throw this.error ?? new CannotRunError('broker-closed', `The broker stopped taking messages: ${cause}`);
  }

  private checkBroker(): void {
    const { blocked } = this.connection;
    if (blocked !== undefined) {
      this.fail('broker-blocked', blockedMessage(blocked));
    } else if (performance.now() - (this.busySince ?? Infinity) > this.settings.confirmTimeoutMs) this.failSilent();
  }

  private failSilent(): void {
    const timeout = formatDuration(this.settings.confirmTimeoutMs);
    this.fail('broker-silent', `The broker gave no answer within ${timeout} (--confirm-timeout).`);
  }

  private fail(code: string, message: string): void {
    this.error ??= new CannotRunError(code, message);
    this.connection.destroy();
    this.rouse?.();
  }
}
