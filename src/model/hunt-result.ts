import type { Report, RunResult } from './result.js';

/** In the order in which they begin. Variations and combinations take turns. */
export const STAGES = ['steps', 'sweep', 'variations', 'combinations'] as const;
export type Stage = (typeof STAGES)[number];

export interface Reproduced {
  failed: number;
  replays: number;
}

export interface HuntRun extends RunResult {
  /** What `scenarioFile` holds. */
  scenarioText?: string;
  reproduced?: Reproduced;
  /** How far the hunt had come at its first sight of this failure. */
  foundAfter?: { trials: number; ms: number };
}

export interface Untested {
  /** A fault or a trial, in words. */
  what: string;
  why: string;
}

export interface Coverage {
  /** `covered` trials hit something and reached a verdict. Combinations have no end, and so no `notReached`. */
  stages: Record<Stage, { covered: number; notReached?: number }>;
  /** For each fault: the covered trials in which it hit, and its planned trials that the hunt did not come to. */
  faults: { fault: string; covered: number; notReached: number }[];
  /** Trials in which a fault hit nothing. */
  missed: number;
  notApplicable: Untested[];
  /** Trials that were inconclusive for another reason, or could not run. */
  undecided: Untested[];
}

export interface HuntReport extends Report {
  runs: HuntRun[];
  /** Every run of the app: baseline, search, shrinking and replays. */
  trials: number;
  app: string;
  seed: number;
  durationMs: number;
  jobs: number;
  /** Why trials did not run side by side. */
  oneAtATime?: string;
  /** Left out if the search never began. */
  coverage?: Coverage;
}
