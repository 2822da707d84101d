import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../model/duration.js';
import { CannotRunError } from '../model/errors.js';
import type { Ending } from '../model/history.js';
import { formatCount } from '../model/text.js';
import type { Hurry } from './job.js';
import type { Run } from './run.js';
import { Lookout, type Standing } from './standing.js';

const TICK_MS = 10;
/** Time in which relcheck itself got no turn says nothing about the app. */
const LONGEST_TICK_MS = 50;
const LULL_MS = 250;
/** Past these, restarts and trips through a retry queue are a loop, and no longer stop the clock. */
const PATIENT_RESTARTS = 5;
const PATIENT_RETRIES = 25;
const LOAD_FAILURES = { inARow: 5, inAll: 50 };

type Outcome = Pick<Ending, 'reason' | 'detail'>;

/** Waits until the run has settled, has stopped making progress, or is out of time. */
export async function settle(run: Run, hurry: Hurry = {}): Promise<Outcome> {
  const { traffic, schedule, supervisor, app, stage } = run;
  const lookout = new Lookout(run);
  const loads = new LoadWatch(run);
  const startedAt = performance.now();
  let standing: Standing = { waitsFor: 'the first message' };
  let mark = { progress: -1, starts: 0, at: 0 };
  let idleMs = 0;
  let next = { look: 0, ledgers: 0 };
  for (let now = startedAt; now - startedAt < run.timeoutMs;) {
    await sleep(TICK_MS);
    if (hurry.signal?.aborted) return { reason: 'timeout', detail: 'still under way when the time was up' };
    const tick = Math.min(performance.now() - now, LONGEST_TICK_MS);
    now = performance.now();
    if (schedule.failure) throw schedule.failure;
    if (stage.broker.failure()) throw new CannotRunError('broker-failed', stage.broker.failure()!);
    const moved = traffic.progress !== mark.progress;
    const loadFailure = loads.failure(moved);
    if (loadFailure) return { reason: 'load-failing', detail: loadFailure };
    if (moved) {
      mark = { progress: traffic.progress, starts: supervisor.starts, at: now };
      idleMs = 0;
      standing = { waitsFor: standing.waitsFor ?? 'the last messages', ttlRunning: false, rows: standing.rows };
      run.progress.detail(
        `${formatCount(Math.min(run.ids.size, run.messages))} of ${formatCount(run.messages)} messages`,
      );
      continue;
    }

    // A consumer that crashes on a message may be counting on the queue's delivery limit.
    const restarts = supervisor.starts - mark.starts - Math.min(traffic.longestLoop, PATIENT_RETRIES);
    const starting = supervisor.isStarting && restarts <= PATIENT_RESTARTS;
    const retrying = standing.ttlRunning && traffic.longestLoop <= PATIENT_RETRIES;
    if (!schedule.isActive && !starting && !retrying) idleMs += tick;
    const outOfPatience = idleMs >= app.settle || hurry.givesUp?.(idleMs, standing.onlyMissing === true) === true;
    if (now < next.look && !outOfPatience) continue;

    const before = standing;
    const calmMs = now - mark.at;
    // Reading large ledgers holds up the proxy, so a gap between two batches is no reason to.
    const isLull = calmMs >= Math.min(run.ids.size / 100, LULL_MS);
    const withLedgers = outOfPatience || (isLull && now >= next.ledgers + run.ids.size / 50);
    standing = await lookout.look(withLedgers);
    const cost = performance.now() - now;
    if (withLedgers) next.ledgers = now + Math.max(100, 10 * cost);
    next.look =
      now + (standing.waitsFor ? 2 * cost + Math.min(calmMs / 4, 100) : Math.max(0, standing.calmMs! - calmMs));
    if (traffic.progress !== mark.progress) continue;
    if (!standing.waitsFor && standing.rows === before.rows && calmMs >= standing.calmMs! && !schedule.isActive) {
      return { reason: 'settled', detail: '' };
    }
    if (standing.waitsFor) run.progress.detail(`waiting for ${standing.waitsFor}`);
    if (outOfPatience)
      return {
        reason: 'no-progress',
        detail: `no progress for ${formatDuration(Math.min(idleMs, app.settle))} while waiting for ${standing.waitsFor ?? 'the ledgers to stop growing'}`,
      };
  }
  return { reason: 'timeout', detail: `still under way at the timeout of ${formatDuration(run.timeoutMs)}` };
}

/** Tells a load that keeps failing from one that a fault is in the way of. */
class LoadWatch {
  private seen = 0;
  private inARow = 0;
  private inAll = 0;

  constructor(private readonly run: Run) {}

  failure(progressed: boolean): string | undefined {
    const loads = this.run.supervisor.replicas.filter(({ spec }) => spec.load);
    const crashes = loads.reduce((sum, load) => sum + load.crashes, 0);
    const fresh = this.run.schedule.isActive ? 0 : crashes - this.seen;
    this.seen = crashes;
    this.inAll += fresh;
    this.inARow = progressed ? 0 : this.inARow + fresh;
    if (this.inARow < LOAD_FAILURES.inARow && this.inAll < LOAD_FAILURES.inAll) return undefined;
    return `the load keeps failing: ${loads.find((load) => load.crashes > 0)!.lastFailure}`;
  }
}
