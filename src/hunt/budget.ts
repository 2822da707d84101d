import { setMaxListeners } from 'node:events';

/** The time that a hunt has. */
export class Budget {
  private readonly startedAt = performance.now();

  constructor(readonly totalMs: number) {}

  get spentMs(): number {
    return Math.round(performance.now() - this.startedAt);
  }

  get leftMs(): number {
    return this.totalMs - this.spentMs;
  }

  /** Runs `work` with a controller that it may abort, and that aborts when no more than `keepMs` is left. */
  async until<T>(keepMs: number, work: (stop: AbortController) => Promise<T>): Promise<T> {
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const timer = setTimeout(() => stop.abort(), Math.max(0, this.leftMs - keepMs));
    if (this.leftMs <= keepMs) stop.abort();
    try {
      return await work(stop);
    } finally {
      clearTimeout(timer);
    }
  }
}
