import { formatDuration } from '../model/duration.js';
import { messageOf } from '../model/errors.js';
import type { HuntRun } from '../model/hunt-result.js';
import { plural } from '../model/text.js';
import type { Agenda } from './agenda.js';
import type { Logbook } from './logbook.js';
import { type Failed, type Outcome, signatureOf } from './outcome.js';
import type { Silence } from './patience.js';
import { PinDown, sureness, type Suspect, type Tools } from './pin-down.js';
import type { Planned } from './plan.js';
import { describeTrial, extraMs, type Trial } from './trial.js';

export interface Find extends Required<Pick<HuntRun, 'reproduced' | 'foundAfter'>> {
  proof: Failed;
}

export interface SearchOptions {
  /** Go on after a failure. */
  all?: boolean;
  /** End the search after this many trials. Shrinking and replays do not count. */
  maxTrials?: number;
  /** What a run with no faults takes. */
  baselineMs: number;
}

interface Sighting extends Suspect, Pick<Find, 'foundAfter'> {
  trial: Planned;
  /** Its run had a short settle, and proves nothing. */
  hurried: boolean;
}

const BROKEN_IN_A_ROW = 5;
/** A failure that replays less often than this makes a poor regression test, so the search goes on for a surer one. */
const SURE_SHARE = 0.9;
const MOST_UNSURE = 3;

/** Works through the agenda until it finds a failure or the budget ends. */
export class Search {
  readonly finds: Find[] = [];
  /** Why finding nothing would be no pass. */
  readonly doubts: string[] = [];
  private readonly sightings: Sighting[] = [];
  private readonly unsure: Find[] = [];
  private readonly known = new Set<string>();
  private brokenInARow = 0;
  private taken = 0;

  constructor(
    private readonly agenda: Agenda,
    private readonly logbook: Logbook,
    private readonly tools: Tools,
    private readonly options: SearchOptions,
  ) {}

  async run(): Promise<void> {
    const { rig, budget, progress } = this.tools;
    while (this.options.all || (this.finds.length === 0 && this.unsure.length < MOST_UNSURE)) {
      if (this.sightings.length === 0) {
        progress.step('Searching');
        await budget.until(0, (stop) => Promise.all(Array.from({ length: rig.jobs }, () => this.work(stop))));
      }
      const sighting = this.sightings.shift();
      if (!sighting) break;
      await this.examine(sighting);
    }
    const [surest] = this.unsure.toSorted((a, b) => sureness(b.reproduced) - sureness(a.reproduced));
    if (surest && this.finds.length === 0) this.finds.push(surest);
  }

  private async work(stop: AbortController): Promise<void> {
    const { rig, budget, progress } = this.tools;
    const { baselineMs, maxTrials = Infinity } = this.options;
    const fits = (trial: Trial): boolean => baselineMs + extraMs(trial) < budget.leftMs;
    while (!stop.signal.aborted && this.taken < maxTrials && this.brokenInARow < BROKEN_IN_A_ROW) {
      const trial = this.agenda.take(fits);
      if (!trial) return;
      progress.detail(`${plural(rig.trials, 'trial')}, ${formatDuration(budget.leftMs)} left: ${describeTrial(trial)}`);
      this.taken++;
      await this.attempt(trial, stop);
    }
  }

  /** A run that falls silent goes on to its real end, past the budget if need be, while shrinking begins. */
  private async attempt(trial: Planned, stop: AbortController): Promise<void> {
    const { rig, budget, patience } = this.tools;
    const own = new AbortController();
    const callOff = (): void => own.abort();
    stop.signal.addEventListener('abort', callOff);
    // Once the verdict is a fail, most failures are that one again, and not worth a wait each.
    const hurried = this.finds.length > 0;
    const wait = hurried ? undefined : patience.sitOut(rig, trial, own.signal);
    const outcome = wait?.outcome ?? rig.run(trial, patience.hurry(own.signal));
    const first = await Promise.race(wait ? [outcome, wait.silence] : [outcome]);
    stop.signal.removeEventListener('abort', callOff);
    const isSilent = typeof first === 'string' && !stop.signal.aborted;
    const ended = isSilent ? undefined : await outcome;
    if (ended && !this.isNew(ended)) return this.note(trial, ended);
    const foundAfter = { trials: rig.trials + (ended ? 0 : 1), ms: budget.spentMs };
    this.sightings.push({ trial, outcome, hurried, foundAfter, sign: ended ?? (first as Silence) });
    stop.abort();
  }

  private isNew(outcome: Outcome): outcome is Failed {
    return outcome.status === 'failed' && !this.known.has(signatureOf(outcome));
  }

  private note(trial: Planned, outcome: Outcome): void {
    if (outcome.status === 'stopped') {
      this.taken--;
      return this.agenda.putBack(trial);
    }
    this.logbook.record(trial, outcome);
    if (outcome.status === 'failed') this.tools.rig.discard(outcome.run.dir);
    if (outcome.status !== 'broke') this.brokenInARow = 0;
    else if (++this.brokenInARow === BROKEN_IN_A_ROW)
      this.doubts.push(`the search ended early, as trial after trial could not run: ${messageOf(outcome.error)}`);
  }

  private async examine(sighting: Sighting): Promise<void> {
    const { trial, sign, hurried, foundAfter } = sighting;
    const { rig } = this.tools;
    if (typeof sign !== 'string' && !this.isNew(sign)) return this.note(trial, sign);
    // After the first find, a stand-in would mostly show that one again.
    const standIns = hurried ? [] : this.agenda.sharpest.filter((other) => other !== trial);
    const pinned = await new PinDown(sighting, this.tools).run(standIns);
    const seen = await sighting.outcome;
    if (seen.status !== 'failed') return this.note(trial, seen);
    // A stall that came once, beside other runs, may have been the machine's.
    const isProof = !hurried && (seen.kind !== 'stalled' || rig.jobs === 1);
    const { proof = isProof ? seen : undefined, ...reproduced } = pinned;
    if (!proof) {
      const why = `${seen.run.reasons.join('; ')} once, which ${plural(reproduced.replays, 'replay')} did not confirm`;
      this.logbook.leaveUndecided(trial, why);
      return void this.doubts.push(`${describeTrial(trial)} gave ${why}. Its scenario is ${rig.save(trial).path}`);
    }
    if (!this.options.all && reproduced.failed < SURE_SHARE * reproduced.replays) {
      this.unsure.push({ proof, reproduced, foundAfter });
      return this.logbook.record(trial, seen);
    }
    if (this.isNew(proof)) this.finds.push({ proof, reproduced, foundAfter });
    this.known.add(signatureOf(proof));
    // A stand-in may have led to another bug, and this one is then still to be reported.
    if (standIns.length > 0 && this.isNew(seen)) return this.agenda.putBack(trial);
    this.logbook.record(trial, seen);
    this.known.add(signatureOf(seen));
  }
}
