import { isOwnClient } from '../model/events.js';

const HANDLING_SAMPLES = 15;

/** One replica of one process, as the proxy sees it, across its connections and restarts. */
export class Client {
  /** relcheck's own feed, sink or audit, which wire faults never hit. */
  readonly isOwn: boolean;
  connections = 0;
  channelsOpened = 0;
  consumed = false;
  published = false;
  lastSetUpAt = 0;
  /** What it spoke, if that was not AMQP 0-9-1. */
  complaint: string | undefined;
  private lastSettledAt = 0;
  private readonly handlingTimes: number[] = [];

  constructor(
    readonly process: string,
    readonly replica: number,
  ) {
    this.isOwn = isOwnClient(process);
  }

  /** The usual time from having a message in hand to its ack. */
  get handlingMs(): number {
    return this.handlingTimes.toSorted((a, b) => a - b)[this.handlingTimes.length >> 1] ?? 0;
  }

  noteSettled(deliveredAt: number, now: number): void {
    if (now === this.lastSettledAt) return; // Acks that arrive together end one piece of work.
    if (this.handlingTimes.push(now - Math.max(deliveredAt, this.lastSettledAt)) > HANDLING_SAMPLES)
      this.handlingTimes.shift();
    this.lastSettledAt = now;
  }
}
