import type { Latencies } from './latencies.js';

/** Timers wake a millisecond or two late. Sending that much ahead keeps their lateness out of the latencies. */
const AHEAD_MS = 2;
const MAX_CATCH_UP_MS = 1000;
const UNSENT_STEPS = 1000;

export interface Bounds {
  durationMs?: number;
  messages?: number;
  rate?: number;
}

/** When each message of a phase is due, on a clock that stands still while a queue is audited. */
export class Schedule {
  /** As of the last `stop`. */
  elapsedMs = 0;
  private origin = 0;
  private readonly intervalMs: number;
  private readonly total: number;
  private readonly lastsMs: number;

  constructor({ durationMs = Infinity, messages = Infinity, rate }: Bounds) {
    this.intervalMs = rate ? 1000 / rate : 0;
    this.total = rate ? Math.min(messages, Math.ceil((durationMs * rate) / 1000)) : messages;
    this.lastsMs = rate ? durationMs + Math.min(durationMs, MAX_CATCH_UP_MS) : durationMs;
  }

  start(): void {
    this.origin = performance.now() - this.elapsedMs;
  }

  stop(at: number): void {
    this.elapsedMs = at - this.origin;
  }

  /** Whether this message is still to be sent. The first always is, so that every phase measures something. */
  includes(index: number, now: number): boolean {
    return index < this.total && (index === 0 || now - this.origin < this.lastsMs);
  }

  /** Not positive once it may go. */
  waitMs(index: number, now: number): number {
    return this.dueAt(index) - AHEAD_MS - now;
  }

  /** With a rate, a message that goes late has been waiting since it was due, and so a stall cannot hide. */
  latencyFrom(index: number, now: number): number {
    return this.intervalMs > 0 ? Math.min(now, this.dueAt(index)) : now;
  }

  perSecond(messages: number): number {
    return (1000 * messages) / Math.max(this.elapsedMs, messages * this.intervalMs);
  }

  /** Records how long every `stride`th message from `first` had waited at the end, and gives their number. */
  recordUnsent(first: number, stride: number, latencies: Latencies | undefined): number {
    const unsent = this.intervalMs > 0 ? Math.max(0, Math.ceil((this.total - first) / stride)) : 0;
    const step = Math.ceil(unsent / UNSENT_STEPS);
    for (let done = 0; done < unsent; done += step) {
      latencies?.record(this.elapsedMs - (first + done * stride) * this.intervalMs, Math.min(step, unsent - done));
    }
    return unsent;
  }

  private dueAt(index: number): number {
    return this.origin + index * this.intervalMs;
  }
}
