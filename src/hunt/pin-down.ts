import type { Reproduced } from '../model/hunt-result.js';
import type { Progress } from '../model/progress.js';
import type { OffendingClass } from '../model/result.js';
import { plural } from '../model/text.js';
import type { Budget } from './budget.js';
import { type Failed, failsAs, type Outcome } from './outcome.js';
import type { Patience, Silence } from './patience.js';
import type { Haste, Rig } from './rig.js';
import { mayBeRace, shrink } from './shrink.js';
import { describeTrial, type Trial } from './trial.js';

export interface Tools {
  rig: Rig;
  budget: Budget;
  patience: Patience;
  progress: Progress;
}

export interface Suspect {
  trial: Trial;
  /** Its run failed, or is still under way and has fallen silent. */
  sign: Failed | Silence;
  outcome: Promise<Outcome>;
}

export interface Replays extends Reproduced {
  /** A replay that failed under the app's own settle. */
  proof?: Failed;
}

const REPLAYS = { usual: 10, ofARace: 20 };
/** No replay begins after this. Ten restarts of a broker are more than a count is worth. */
const LONGEST_REPLAYS_MS = 30_000;

/** Turns a failure that the search saw into the smallest trial that fails every time, or else the surest one. */
export class PinDown {
  /** Aborted if the suspect's own run does not fail after all. */
  private readonly acquittal = new AbortController();
  private readonly kinds: OffendingClass[];
  private readonly isStall: boolean;
  /** The part of the budget that is kept for replays: a file that fails surely is worth more than a small one. */
  private readonly keepMs: number;

  constructor(
    private readonly suspect: Suspect,
    private readonly tools: Tools,
  ) {
    const { sign, outcome } = suspect;
    // What is stuck while the app runs may be gone once it has stopped.
    this.kinds = typeof sign === 'string' ? ['lost', 'stalled'] : [sign.kind];
    this.isStall = (typeof sign === 'string' ? sign : sign.kind) === 'stalled';
    this.keepMs = 0.6 * tools.budget.leftMs;
    void outcome.then(({ status }) => status === 'failed' || this.acquittal.abort());
  }

  /** With no `proof`, the counts are those of the trial as it was found. */
  async run(standIns: Trial[]): Promise<Replays> {
    const { trial: found } = this.suspect;
    this.tools.progress.step(`Shrinking ${describeTrial(found)}`);
    let best: Replays | undefined;
    const trials = await shrink(found, (candidates) => this.firstFailing(candidates), standIns);
    for (const trial of trials) {
      const replays = await this.replay(trial, trial !== trials.at(-1));
      if (replays.proof && (!best || sureness(replays) > sureness(best))) best = replays;
      if (replays.proof && replays.failed === replays.replays) break;
    }
    return best ?? this.replay(found, false);
  }

  private isSame(outcome: Outcome): outcome is Failed {
    return outcome.status === 'failed' && this.kinds.some((kind) => failsAs(outcome.run, kind));
  }

  private signalOf(stop: AbortController): AbortSignal {
    return AbortSignal.any([stop.signal, this.acquittal.signal]);
  }

  private hurry(stop: AbortController): Haste {
    return this.tools.patience.hurry(this.signalOf(stop), this.isStall);
  }

  private firstFailing(candidates: Trial[]): Promise<Trial | undefined> {
    const { rig, budget } = this.tools;
    return budget.until(this.keepMs, async (stop) => {
      const runs = candidates.map((trial) => rig.run(trial, this.hurry(stop)));
      try {
        for (const running of runs) {
          const outcome = await running;
          if (this.isSame(outcome) && this.loadObeyed(outcome)) return outcome.trial;
        }
        return undefined;
      } finally {
        stop.abort();
        await Promise.all(runs);
      }
    });
  }

  /** A load that ignores RELCHECK_MESSAGES would fail with any number, and the file would mislead. */
  private loadObeyed({ trial, run }: Failed): boolean {
    const { messages } = this.suspect.trial;
    return trial.messages === messages || run.accepted < messages;
  }

  /** With `hasOthers` to try, it gives up at the first replay that does not fail. */
  private replay(trial: Trial, hasOthers: boolean): Promise<Replays> {
    const { rig, budget, progress } = this.tools;
    if (!this.acquittal.signal.aborted)
      progress.step(`Replaying ${describeTrial(trial)} with ${plural(trial.messages, 'message')}`);
    return budget.until(0, async (stop) => {
      const tally: Replays = { failed: 0, replays: 0 };
      const count = (outcome: Outcome): void => {
        if (outcome.status === 'stopped' || outcome.status === 'broke') return;
        tally.replays++;
        if (this.isSame(outcome)) tally.failed++;
        else if (hasOthers) stop.abort();
      };
      // A single strike may win a race ten times by luck.
      let left = mayBeRace(trial) && !trial.faults.some(({ times }) => times) ? REPLAYS.ofARace : REPLAYS.usual;
      const lastCallMs = budget.spentMs + LONGEST_REPLAYS_MS;
      const another = (): boolean => left-- > 0 && budget.spentMs < lastCallMs;
      // One replay at a time waits out the real settle, until one has failed so. The others use that time.
      const prove = async (): Promise<void> => {
        while (!tally.proof && another()) {
          const outcome = await rig.run(trial, { signal: this.signalOf(stop) });
          count(outcome);
          if (this.isSame(outcome)) tally.proof = outcome;
        }
      };
      const repeat = async (): Promise<void> => {
        while (another()) count(await rig.run(trial, this.hurry(stop)));
      };
      await Promise.all([prove().then(repeat), ...Array.from({ length: rig.jobs - 1 }, repeat)]);
      return tally;
    });
  }
}

/** The rule of succession, by which 9 of 10 beats 2 of 2. */
export function sureness({ failed, replays }: Reproduced): number {
  return (failed + 1) / (replays + 2);
}
