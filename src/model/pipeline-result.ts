import type { Advice, BenchCheck, ConfirmCase, ConfirmRow, Length, Percentiles, Spread } from './bench-result.js';
import type { Tally } from './result.js';
import type { BrokerInfo } from './topology.js';

export const RELAY_MODES = ['single', 'batch', 'async'] as const;
export const DEDUP_KINDS = ['table', 'business-key', 'redis'] as const;

/** One combination of the swept settings. */
export interface PipelineCase {
  mode: (typeof RELAY_MODES)[number];
  /** The most outbox rows that await a confirm: 1 for `single`. */
  relayBatch: number;
  pollMs: number;
  /** For each consumer. */
  prefetch: number;
  consumers: number;
  /** The most orders or messages in one commit. */
  commitBatch: number;
  dedup: (typeof DEDUP_KINDS)[number];
  queueType: ConfirmCase['queueType'];
}

/** Counts are sums over the repeats, rates are medians, and windows are of all repeats together. */
export interface PipelineRow extends PipelineCase {
  /** Placed after the warm-up, and applied. */
  messages: number;
  perSecond: number;
  perSecondSpread: Spread;
  /** From an order to its effect. */
  windowMs: Percentiles;
  windowCurve: ConfirmRow['latencyCurve'];
  /** This and `counts` include the warm-up. */
  accepted: number;
  counts: Tally['counts'];
}

export interface PipelineResult {
  schemaVersion: 1;
  verdict: 'pass' | 'fail';
  broker: BrokerInfo;
  settings: Length;
  results: PipelineRow[];
  checks: BenchCheck[];
  advice: Advice[];
}

/** Each setting besides the mode, in words. */
export const PIPELINE_TRAITS = {
  queueType: (row) => `${row.queueType} queue`,
  pollMs: (row) => `poll ${row.pollMs}ms`,
  prefetch: (row) => `prefetch ${row.prefetch}`,
  consumers: (row) => `${row.consumers} consumer${row.consumers === 1 ? '' : 's'}`,
  commitBatch: (row) => `${row.commitBatch} a commit`,
  dedup: (row) => `dedup by ${row.dedup}`,
} satisfies Partial<Record<keyof PipelineCase, (row: PipelineCase) => string>>;

export function describeRelay({ mode, relayBatch }: PipelineCase): string {
  return mode === 'single' ? mode : `${mode} ${relayBatch}`;
}

/** Names a row by what sets it apart from the others. */
export function describeRow(row: PipelineCase, all: PipelineCase[]): string {
  const traits = Object.entries(PIPELINE_TRAITS).flatMap(([key, describe]) =>
    all.some((other) => other[key as keyof PipelineCase] !== row[key as keyof PipelineCase]) ? describe(row) : [],
  );
  return [describeRelay(row), ...traits].join(', ');
}
