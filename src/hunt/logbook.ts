import { FAULTS } from '../faults/all.js';
import { messageOf } from '../model/errors.js';
import { type Coverage, type Stage, STAGES, type Untested } from '../model/hunt-result.js';
import { redact } from '../model/text.js';
import type { Outcome } from './outcome.js';
import type { Planned } from './plan.js';
import { describeTrial, type Entry, omit, type Trial } from './trial.js';

const UNDECIDED_KEPT = 100;
const TIMING = ['at', 'after', 'times', 'every', 'for', 'optional'];

/** What the search has tried, and what came of it. */
export class Logbook {
  private readonly covered: { stage: Stage; faults: string[] }[] = [];
  private readonly moot = new Map<string, Untested>();
  private readonly undecided: Untested[] = [];
  private missed = 0;

  get coveredCount(): number {
    return this.covered.length;
  }

  /** Whether one of its faults has been found to have nothing to act on. */
  readonly isPointless = ({ faults }: Trial): boolean => faults.some((entry) => this.moot.has(familyOf(entry)));

  notApplicable(entry: Pick<Entry, 'fault'>, why: string): void {
    const { fault, ...telling } = omit(entry as Entry, ...TIMING, 'process', 'backlog');
    const what = [fault, ...Object.entries(telling).map(([name, value]) => `(${name}: ${value})`)].join(' ');
    this.moot.set(familyOf(entry as Entry), { what, why });
  }

  record(trial: Planned, outcome: Outcome): void {
    if (outcome.status === 'passed' || outcome.status === 'failed') {
      const faults = outcome.run.faults.filter(({ hit }) => hit > 0).map(({ fault }) => fault);
      this.covered.push({ stage: trial.stage, faults });
    } else if (outcome.status === 'moot' && trial.stage !== 'combinations')
      this.notApplicable(trial.faults[outcome.index]!, outcome.why);
    else if (outcome.status === 'undecided') this.leaveUndecided(trial, outcome.why);
    else if (outcome.status === 'broke') this.leaveUndecided(trial, `it could not run: ${messageOf(outcome.error)}`);
    else this.missed++;
  }

  leaveUndecided(trial: Trial, why: string): void {
    if (this.undecided.length < UNDECIDED_KEPT) this.undecided.push({ what: describeTrial(trial), why: redact(why) });
  }

  coverage(notReached: Planned[]): Coverage {
    const stages = STAGES.map((name) => {
      const count = (trials: { stage: Stage }[]): number => trials.filter(({ stage }) => stage === name).length;
      return [
        name,
        { covered: count(this.covered), notReached: name === 'combinations' ? undefined : count(notReached) },
      ];
    });
    const faults = FAULTS.map(({ name }) => ({
      fault: name,
      covered: this.covered.filter((trial) => trial.faults.includes(name)).length,
      notReached: notReached.filter((trial) => trial.faults.some(({ fault }) => fault === name)).length,
    }));
    return {
      stages: Object.fromEntries(stages) as Coverage['stages'],
      faults: faults.filter(({ covered, notReached: left }) => covered + left > 0),
      missed: this.missed,
      notApplicable: [...new Map([...this.moot.values()].map((one) => [one.what + one.why, one])).values()],
      undecided: this.undecided,
    };
  }
}

/** The same for all entries that differ only in when they strike. */
function familyOf(entry: Entry): string {
  return JSON.stringify(omit(entry, ...TIMING));
}
