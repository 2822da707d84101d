import { messageOf } from '../model/errors.js';
import { formatDuration } from '../model/duration.js';
import { plural } from '../model/text.js';
import type { Agenda } from './agenda.js';
import type { Logbook } from './logbook.js';
import { type Failed, signatureOf } from './outcome.js';
import { PinDown, type Replays, type Tools } from './pin-down.js';
import type { Planned } from './plan.js';
import { describeTrial, extraMs, type Trial } from './trial.js';

export interface Find extends Replays {
  proof: Failed;
  foundAfterMs: number;
}

export interface SearchOptions {
  /** Go on after a failure. */
  all?: boolean;
  /** End the search once this many trials have run. */
  maxTrials?: number;
  /** What a run with no faults takes. */
  baselineMs: number;
}

const BROKEN_IN_A_ROW = 5;

/** Works through the agenda until it finds a failure or the budget ends. */
export class Search {
  readonly finds: Find[] = [];
  /** Why finding nothing would be no pass. */
  readonly doubts: string[] = [];
  private readonly known = new Set<string>();
  private brokenInARow = 0;

  constructor(
    private readonly agenda: Agenda,
    private readonly logbook: Logbook,
    private readonly tools: Tools,
    private readonly options: SearchOptions,
  ) {}

  async run(): Promise<void> {
    while (this.options.all || this.finds.length === 0) {
      this.tools.progress.step('Searching');
      const suspect = await this.nextSuspect();
      if (!suspect) return;
      await this.examine(suspect);
    }
  }

  private nextSuspect(): Promise<(Failed & { trial: Planned }) | undefined> {
    const { agenda, logbook, tools } = this;
    const { rig, budget, patience, progress } = tools;
    const { baselineMs, maxTrials = Infinity } = this.options;
    const fits = (trial: Trial): boolean => baselineMs + extraMs(trial) < budget.leftMs;
    return budget.until(0, async (stop) => {
      let suspect: (Failed & { trial: Planned }) | undefined;
      const work = async (): Promise<void> => {
        for (let trial; !stop.signal.aborted && rig.trials < maxTrials && (trial = agenda.take(fits));) {
          progress.detail(
            `${plural(rig.trials, 'trial')}, ${formatDuration(budget.leftMs)} left: ${describeTrial(trial)}`,
          );
          const outcome = await rig.run(trial, patience.forLosses, stop.signal);
          const isNew = outcome.status === 'failed' && !this.known.has(signatureOf(outcome));
          if (isNew && !suspect) {
            suspect = { ...outcome, trial };
            stop.abort();
          } else if (isNew || outcome.status === 'stopped') agenda.putBack(trial);
          else logbook.record(trial, outcome);
          if (outcome.status === 'failed' && !isNew) rig.discard(outcome.run.dir);
          if (outcome.status === 'passed') patience.noteRecovery(outcome.run);
          if (outcome.status !== 'broke') this.brokenInARow = 0;
          else if (++this.brokenInARow === BROKEN_IN_A_ROW) {
            this.doubts.push(`the search ended early, as trial after trial could not run: ${messageOf(outcome.error)}`);
            stop.abort();
          }
        }
      };
      await Promise.all(Array.from({ length: rig.jobs }, work));
      return suspect;
    });
  }

  private async examine(suspect: Failed & { trial: Planned }): Promise<void> {
    const { rig, budget, patience } = this.tools;
    const foundAfterMs = budget.spentMs;
    const replays = await new PinDown(suspect, this.tools).run((passed) => patience.noteLateness(passed));
    if (replays === 'late') return this.agenda.putBack(suspect.trial);
    // A run that settled by itself, with nothing beside it, needs no second one to prove it.
    const standsAlone = suspect.history.ending.reason === 'settled' && rig.jobs === 1;
    const proof = replays.proof ?? (standsAlone ? suspect : undefined);
    if (!proof) {
      const why = `${suspect.run.reasons.join('; ')} once, and not in ${plural(replays.replays, 'replay')}`;
      rig.keep(suspect.run.dir);
      this.logbook.leaveUndecided(suspect.trial, why);
      return void this.doubts.push(`${describeTrial(suspect.trial)} gave ${why}. That run is in ${suspect.run.dir}`);
    }
    this.logbook.record(suspect.trial, suspect);
    if (!this.known.has(signatureOf(proof))) this.finds.push({ ...replays, proof, foundAfterMs });
    this.known.add(signatureOf(suspect)).add(signatureOf(proof));
  }
}
