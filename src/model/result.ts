import { EXIT } from './errors.js';
import type { BrokerInfo } from './topology.js';

export const CLASSES = ['applied', 'parked', 'duplicated', 'stalled', 'lost', 'unexpected'] as const;
export type MessageClass = (typeof CLASSES)[number];
export type OffendingClass = Exclude<MessageClass, 'applied'>;
/** Worst first. */
export const OFFENDING_CLASSES = ['lost', 'duplicated', 'unexpected', 'stalled', 'parked'] as const;

export type Verdict = 'pass' | 'fail' | 'inconclusive';

/** Maxima: a count for a class, milliseconds for the others. */
export type Limits = Partial<Record<OffendingClass | 'recovery' | 'window', number>>;

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export interface CheckResult {
  name: string;
  status: Verdict;
  text: string;
}

export interface Tally {
  counts: Record<MessageClass, number>;
  /** Up to 1,000 of each class. */
  ids: Record<OffendingClass, string[]>;
}

export interface FaultResult {
  fault: string;
  fired: number;
  hit: number;
  /** The longest time from a heal to the next progress. */
  recoveryMs?: number;
  /** The longest time with no confirm, around a strike. */
  confirmGapMs?: number;
}

export interface Finding {
  code: string;
  process?: string;
  /** What was seen. */
  message: string;
  fix: string;
  /** How many of the offending messages it accounts for. */
  explains: number;
}

export interface StoryStep {
  atMs: number;
  /** A process, `broker` or `fault`. */
  from: string;
  /** Where a frame went. */
  to?: string;
  text: string;
}

export interface Story {
  id: string;
  /** Its class for each service; the name is empty where there is one. */
  classes: { service: string; class: MessageClass | 'unplaced' | 'none' }[];
  steps: StoryStep[];
  ending: string;
}

export interface RunResult extends Tally {
  scenario: string;
  app: string;
  verdict: Verdict | 'skipped';
  reasons: string[];
  /** `verify` has none. */
  seed?: number;
  /** Empty for a `verify` of no stored run. */
  dir: string;
  broker: BrokerInfo;
  accepted: number;
  /** Ids that were found nowhere, while something could not be looked at. They are in no class. */
  unplaced: number;
  /** With several services, the tally of each. */
  services?: Record<string, Tally>;
  faults: FaultResult[];
  findings: Finding[];
  checks: CheckResult[];
  caveats: string[];
  restarts: Record<string, number>;
  /** From accepted to applied. */
  windowMs?: { p50: number; p99: number; max: number };
  durationMs: number;
  /** Of the first offending message. */
  story?: Story;
  replay: string;
  /** Where `hunt` wrote this failure. */
  scenarioFile?: string;
  /** What `verify --repair` handed to the repair command: how many ids, and up to 1,000 of them. */
  repair?: { count: number; ids: string[] };
}

export interface Report {
  schemaVersion: 1;
  verdict: Verdict;
  /** Why the whole is inconclusive, where no run says so. */
  reasons?: string[];
  runs: RunResult[];
  /** How many fault schedules `hunt` tried. Its `runs` hold only the failures. */
  trials?: number;
}

export const NOTHING_RAN = 'no drill ran';

/** A proven fail outranks inconclusive. */
export function worst(verdicts: Verdict[]): Verdict {
  if (verdicts.includes('fail')) return 'fail';
  return verdicts.includes('inconclusive') ? 'inconclusive' : 'pass';
}

export function reportOf(runs: RunResult[], doubts: string[] = []): Report {
  const verdicts = runs.flatMap(({ verdict }) => (verdict === 'skipped' ? [] : [verdict]));
  const reasons = verdicts.length === 0 && doubts.length === 0 ? [NOTHING_RAN] : doubts;
  if (reasons.length === 0) return { schemaVersion: 1, verdict: worst(verdicts), runs };
  return { schemaVersion: 1, verdict: worst([...verdicts, 'inconclusive']), reasons, runs };
}

export function exitCodeOf({ verdict }: { verdict: Verdict }): number {
  return EXIT[verdict];
}

export interface DrillInfo {
  name: string;
  description: string;
  faults: string[];
  /** It needs several nodes. */
  cluster: boolean;
  file: string;
}
