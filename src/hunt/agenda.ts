import { createHash } from 'node:crypto';
import type { Shard } from '../model/result.js';
import type { Planned } from './plan.js';
import { describeTrial, faultOf, type Trial } from './trial.js';

/** With so many shards that this many draws hold nothing of one's own, it has nothing left to do. */
const DRAWS_FOR_A_COMBINATION = 20_000;
const SHARPEST = 6;

/**
 * Goes by what the trial does, not by its place in the plan or its exact triggers: those come from a baseline, and each
 * shard has run its own.
 */
export function belongsTo(trial: Trial, shard: Shard | undefined): boolean {
  if (!shard) return true;
  return createHash('sha256').update(describeTrial(trial)).digest().readUInt32BE() % shard.count === shard.index - 1;
}

/** The trials that one shard has yet to run. */
export class Agenda {
  /** The likeliest trials of all shards that act on one frame, and so need no luck. */
  readonly sharpest: Planned[];
  private planned: Planned[];
  private isCombinationsTurn = false;

  constructor(
    planned: Planned[],
    private readonly combinations: Iterator<Planned>,
    private readonly shard: Shard | undefined,
    private readonly isPointless: (trial: Trial) => boolean,
  ) {
    this.sharpest = planned.filter(({ faults }) => faultOf(faults[0]!).on).slice(0, SHARPEST);
    this.planned = planned.filter((trial) => belongsTo(trial, shard));
  }

  get notReached(): Planned[] {
    return this.planned.filter((trial) => trial.stage !== 'combinations' && !this.isPointless(trial));
  }

  /** The next trial for which there is time. */
  take(fits: (trial: Trial) => boolean): Planned | undefined {
    const wanted = (trial: Trial): boolean => !this.isPointless(trial) && fits(trial);
    const next = this.planned.find(wanted);
    if (next?.stage === 'variations') this.isCombinationsTurn = !this.isCombinationsTurn;
    const drawn = (!next || (next.stage === 'variations' && this.isCombinationsTurn)) && this.draw(wanted);
    if (drawn) return drawn;
    this.planned = this.planned.filter((trial) => trial !== next);
    return next;
  }

  putBack(trial: Planned): void {
    this.planned.unshift(trial);
  }

  private draw(wanted: (trial: Trial) => boolean): Planned | undefined {
    const most = Math.min(DRAWS_FOR_A_COMBINATION, 100 * (this.shard?.count ?? 1));
    for (let draws = 0; draws < most; draws++) {
      const { done, value } = this.combinations.next();
      if (done) break;
      if (belongsTo(value, this.shard) && wanted(value)) return value;
    }
    return undefined;
  }
}
