import type { Story } from './result.js';

/** A run in equal steps of time. Each list has one value a step, as things stood at that step's end. */
export interface Timeline {
  atMs: number[];
  /** Distinct ids so far. */
  accepted: number[];
  confirmed: number[];
  /** Accepted ids that the ledgers of all services hold. An ack alone does not count. */
  applied: number[];
  /** The longest time from accepted to applied, among the ids that were applied in the step. */
  windowMs: (number | null)[];
  faults: { fault: string; fromMs: number; toMs: number }[];
}

/** What a page tells of a run, beyond its result. */
export interface RunDetail {
  description: string;
  startedAt: string;
  /** Left out where no message moved. */
  timeline?: Timeline;
  stories: Story[];
}
