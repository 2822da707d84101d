import type { Progress } from '../model/progress.js';
import type { RunResult } from '../model/result.js';
import { within } from '../system/wait.js';
import type { Budget } from './budget.js';
import type { Failed, Outcome } from './outcome.js';
import type { Patience } from './patience.js';
import type { Haste, Rig } from './rig.js';
import { shrink } from './shrink.js';
import { describeTrial, type Trial } from './trial.js';

export interface Tools {
  rig: Rig;
  budget: Budget;
  patience: Patience;
  progress: Progress;
}

export interface Replays {
  /** A run that failed with the app's own settle, and with no other run beside it while its faults struck. */
  proof?: Failed;
  /** A run that passed with the app's own settle. */
  acquittal?: RunResult;
  failed: number;
  replays: number;
}

const REPLAYS = 10;
/** Ten restarts of a broker are more than a count is worth. */
const LONGEST_REPLAYS_MS = 30_000;

/** Turns a failure that the search saw into the smallest trial that fails every time, or else the surest one. */
export class PinDown {
  private readonly haste: Haste;
  /** What a run takes, short of waiting out a settle. */
  private readonly runMs: number;

  constructor(
    private readonly suspect: Failed,
    private readonly tools: Tools,
  ) {
    const { kind, history, run } = suspect;
    this.haste = kind === 'stalled' ? tools.patience.forAll : tools.patience.forLosses;
    const waited = kind === 'stalled' && history.ending.reason === 'no-progress' ? tools.rig.app.settle : 0;
    this.runMs = Math.max(0, run.durationMs - waited);
  }

  /** `isLate` says whether a run that passed shows the app to be slow, and so the failure to have been none. */
  async run(isLate: (passed: RunResult) => boolean): Promise<Replays | 'late'> {
    const { suspect, tools } = this;
    const proofMs = this.runMs + tools.rig.app.settle;
    tools.progress.step(`Shrinking: ${suspect.run.reasons.join('; ')} under ${describeTrial(suspect.trial)}`);
    const trials = await shrink(suspect.trial, (candidates) => this.firstFailing(candidates, proofMs + this.runMs));
    let best: Replays = { failed: 0, replays: 0 };
    for (const trial of trials) {
      const isLast = trial === trials.at(-1) || tools.budget.leftMs < 2 * proofMs;
      tools.progress.step(`Replaying ${describeTrial(trial)}`);
      const replays = await this.replay(trial, isLast);
      if (replays.proof && (!best.proof || sureness(replays) > sureness(best))) best = replays;
      if (
        !best.proof &&
        suspect.kind === 'lost' &&
        replays.acquittal &&
        replays.failed > 1 &&
        isLate(replays.acquittal)
      )
        return 'late';
      if (isLast || (replays.proof && replays.failed === replays.replays)) break;
    }
    if (best.proof) return best;
    const asFound = await this.replay(suspect.trial, true);
    return !asFound.proof && suspect.kind === 'lost' && asFound.acquittal && isLate(asFound.acquittal)
      ? 'late'
      : asFound;
  }

  private isSame(outcome: Outcome): outcome is Failed {
    return outcome.status === 'failed' && outcome.kind === this.suspect.kind;
  }

  private firstFailing(candidates: Trial[], keepMs: number): Promise<Trial | undefined> {
    const { rig, budget } = this.tools;
    return budget.until(keepMs, async (stop) => {
      const runs = candidates.map((trial) => rig.run(trial, this.haste, stop.signal));
      try {
        for (const running of runs) {
          const outcome = await running;
          // A load that ignores RELCHECK_MESSAGES would fail with any number, and the file would mislead.
          const obeyed = (run: RunResult, { messages }: Trial): boolean =>
            messages === this.suspect.trial.messages || run.accepted < this.suspect.run.accepted;
          if (this.isSame(outcome) && obeyed(outcome.run, outcome.trial)) return outcome.trial;
        }
        return undefined;
      } finally {
        stop.abort();
        await Promise.all(runs);
      }
    });
  }

  /** Unless it `isLast`, it gives up at the first replay that does not fail. */
  private replay(trial: Trial, isLast: boolean): Promise<Replays> {
    const { rig, budget } = this.tools;
    return budget.until(Math.max(0, budget.leftMs - LONGEST_REPLAYS_MS), async (stop) => {
      const tally: Replays = { failed: 0, replays: 0 };
      const count = (outcome: Outcome): void => {
        if (outcome.status === 'stopped' || outcome.status === 'broke') return;
        tally.replays++;
        if (this.isSame(outcome)) tally.failed++;
        else if (!isLast) stop.abort();
      };
      // The last chance of a proof is taken even past the budget: a failure that was seen must not be dropped.
      const prove = async (): Promise<void> => {
        const outcome = await rig.run(trial, {}, isLast ? undefined : stop.signal);
        count(outcome);
        if (this.isSame(outcome)) tally.proof = outcome;
        if (outcome.status === 'passed') tally.acquittal = outcome.run;
      };
      let started = 1;
      const proving = prove();
      // Once its faults have struck, that run only waits, and the others can use the time.
      await (isLast ? proving : within(this.runMs, proving));
      for (; isLast && !tally.proof && started < REPLAYS && !stop.signal.aborted; started++) await prove();
      const others = Array.from({ length: REPLAYS - started }, () => rig.run(trial, this.haste, stop.signal));
      await Promise.all([proving, ...others.map((running) => running.then(count))]);
      return tally;
    });
  }
}

/** The rule of succession, by which 9 of 10 beats 2 of 2. */
function sureness({ failed, replays }: Replays): number {
  return (failed + 1) / (replays + 2);
}
