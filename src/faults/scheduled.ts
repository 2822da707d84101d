import type { Step } from '../model/events.js';
import type { Fault } from './fault.js';

/** A number of ids, or a share of the run's `messages`. */
export type Amount = { count: number } | { share: number };
export type Time = { ms: number };

export type At = ({ step: Step } & Amount) | Time | 'recovery' | 'healed';

/** As `process`, this gives every process a trigger of its own. */
export const EACH_PROCESS = 'each';

/** One entry of a scenario's `faults`. */
export interface ScheduledFault {
  fault: Fault;
  options: Record<string, unknown>;
  at: At;
  afterMs: number;
  times: number;
  every?: Amount | Time;
  forMs: number;
  process?: string;
  optional: boolean;
}

export function countOf(amount: Amount, messages: number): number {
  // The epsilon keeps 7% of 100 at 7.
  return 'count' in amount ? amount.count : Math.max(1, Math.ceil(amount.share * messages - 1e-9));
}
