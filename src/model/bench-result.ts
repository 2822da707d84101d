import type { BrokerInfo } from './topology.js';

export const BENCH_MODES = ['single', 'batch', 'async', 'tx', 'none'] as const;
export type BenchMode = (typeof BENCH_MODES)[number];

export const BENCH_QUEUE_TYPES = ['quorum', 'classic'] as const;

/** One combination of the swept settings. */
export interface ConfirmCase {
  mode: BenchMode;
  queueType: (typeof BENCH_QUEUE_TYPES)[number];
  /** Bytes of body. */
  size: number;
  publishers: number;
  /** For `batch` and `tx`. */
  batchSize?: number;
  /** For `async`. */
  window?: number;
}

/** How long and how hard every row runs. */
export interface Length {
  /** A run of a row is bounded by one of these two. */
  durationMs?: number;
  messages?: number;
  warmupMs: number;
  repeat: number;
  /** Messages a second, from all publishers together. */
  rate?: number;
}

/** What holds for every row of a run. */
export interface ConfirmSettings extends Length {
  transient: boolean;
  /** From 0 to 1. */
  nackRate: number;
  callbackCostMs: number;
  /** The round trip that is added. */
  latencyMs: number;
  confirmTimeoutMs: number;
}

/** Null where nothing was timed, as in mode `none`. */
export type Percentiles = Record<'p50' | 'p99' | 'p999' | 'max', number | null>;

export interface Spread {
  min: number;
  max: number;
}

/** Counts are sums over the repeats, rates are medians, and latencies are of all repeats together. */
export interface ConfirmRow extends ConfirmCase {
  /** True for `none`, whose messages count as confirmed once written. */
  unsafe: boolean;
  /** Confirmed after the warm-up. */
  messages: number;
  perSecond: number;
  perSecondSpread: Spread;
  /** To the `single` row with the same queue type, size and publishers, if there is one. */
  ratioToSingle: number | null;
  latencyMs: Percentiles;
  latencyCurve: { percentile: number; ms: number }[];
  /** The latencies in microseconds, in HdrHistogram's compressed base64 encoding. */
  histogram: string;
  cpuUsPerMessage: number;
  /** Confirmed, in the warm-up too, and not in the queue. */
  missing: number;
  /** Made to fail by the nack rate. */
  nacked: number;
  resent: number;
  /** Copies in the queue beyond one of each message. */
  duplicates: number;
  /** Due under the rate, and still not sent at the end. Their wait until then counts as latency. */
  unsent: number;
  /** The share of confirms, from 0 to 1, that came later than this after their publish. */
  timeouts: { timeoutMs: number; missed: number }[];
  suggestedTimeoutMs: number | null;
}

export interface Advice {
  code: string;
  message: string;
}

export interface BenchCheck {
  check: 'audit' | 'min-rate' | 'max-p99' | 'baseline';
  passed: boolean;
  message: string;
}

export interface ConfirmsResult {
  schemaVersion: 1;
  verdict: 'pass' | 'fail';
  broker: BrokerInfo;
  settings: ConfirmSettings;
  results: ConfirmRow[];
  checks: BenchCheck[];
  advice: Advice[];
}

/** The most messages that one publisher has unconfirmed. */
export function inFlightLimit({ batchSize, window }: ConfirmCase): number {
  return batchSize ?? window ?? 1;
}

export function formatSize(bytes: number): string {
  if (bytes === 0 || bytes % 1024 !== 0) return `${bytes} B`;
  return bytes % (1 << 20) === 0 ? `${bytes / (1 << 20)} MiB` : `${bytes / 1024} KiB`;
}

export function formatShare(share: number): string {
  const percent = share * 100;
  return `${Number(percent >= 1 ? percent.toFixed(1) : percent.toPrecision(2))}%`;
}

export function describeMode({ mode, batchSize, window }: ConfirmCase): string {
  if (mode === 'none') return 'none (unsafe)';
  return mode === 'single' ? mode : `${mode} ${batchSize ?? window}`;
}

export function describeCase(row: ConfirmCase): string {
  const publishers = row.publishers > 1 ? `, ${row.publishers} publishers` : '';
  return `${describeMode(row)}, ${row.queueType}, ${formatSize(row.size)}${publishers}`;
}
