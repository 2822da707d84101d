import { mootReason } from '../check/checks/faults.js';
import type { History } from '../model/history.js';
import { OFFENDING_CLASSES, type OffendingClass, type RunResult } from '../model/result.js';
import type { Trial } from './trial.js';

export interface Judged {
  trial: Trial;
  run: RunResult;
  history: History;
}

export interface Failed extends Judged {
  status: 'failed';
  /** The worst class that failed. */
  kind: OffendingClass;
}

export type Outcome =
  | Failed
  | (Judged & { status: 'passed' })
  /** All was well, but a fault hit nothing. */
  | (Judged & { status: 'missed' })
  /** The fault at `index` has nothing to act on, in this app or on this machine. */
  | { status: 'moot'; index: number; why: string }
  | (Judged & { status: 'undecided'; why: string })
  | { status: 'broke'; error: unknown }
  /** It was called off, and says nothing. */
  | { status: 'stopped' };

export function failsAs({ checks }: RunResult, kind: OffendingClass): boolean {
  return checks.some(({ name, status }) => name === kind && status === 'fail');
}

export function outcomeOf(judged: Judged, wasStopped: boolean): Outcome {
  const { run, history } = judged;
  const kind = OFFENDING_CLASSES.find((name) => failsAs(run, name));
  if (kind) return { ...judged, status: 'failed', kind };
  if (run.verdict === 'pass') return { ...judged, status: 'passed' };
  if (wasStopped && history.ending.reason === 'timeout') return { status: 'stopped' };
  if (run.checks.some(({ name, status }) => name !== 'fault' && status !== 'pass'))
    return { ...judged, status: 'undecided', why: run.reasons.join('; ') };
  const index = run.faults.findIndex((_, at) => mootReason(history, at) !== undefined);
  return index === -1 ? { ...judged, status: 'missed' } : { status: 'moot', index, why: mootReason(history, index)! };
}

/** Two failures with one signature are taken for one bug. */
export function signatureOf({ kind, run }: Failed): string {
  const cause = run.findings.find(({ explains }) => explains > 0);
  return [kind, cause?.code, cause?.process].join(' ');
}
