import type { Advice, Length, Spread } from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { formatCount, plural } from '../model/text.js';
import type { BrokerInfo } from '../model/topology.js';
import type { Column, Grid } from './grids.js';

export type TitledGrid = Grid & { title: string };

export interface BenchSeries {
  label: string;
  perSecond: number;
  /** Empty where nothing was timed. All series have the same percentiles. */
  latencyCurve: { percentile: number; ms: number }[];
}

/** What any benchmark has to tell. The terminal, the page and the Markdown summary are each made from this alone. */
export interface BenchSheet {
  command: string;
  verdict: 'pass' | 'fail';
  /** The broker and the settings, in a line. */
  heading: string;
  /** The main result, in a line. */
  gist: string;
  figures: Grid;
  further: TitledGrid[];
  /** The captions of the two charts of `series`. */
  throughput: { title: string; note: string };
  latency: { title: string; note: string };
  series: BenchSeries[];
  advice: Advice[];
  checks: { check: string; passed: boolean; message: string }[];
}

/** A failed check says more than the best figure. */
export function benchGist({ checks, gist }: BenchSheet): string {
  const failed = checks.find(({ passed }) => !passed);
  return failed ? `${failed.check}: ${failed.message}` : gist;
}

export function benchChecks({ checks }: BenchSheet): { status: 'pass' | 'fail'; text: string }[] {
  return checks.map(({ check, passed, message }) => ({
    status: passed ? 'pass' : 'fail',
    text: `${check}: ${message}`,
  }));
}

/** About three significant digits, and a dash for what was not measured. */
export function figure(value: number | null): string {
  return value === null ? '–' : value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
}

export function benchBroker({ version, external, nodes }: BrokerInfo): string {
  return `RabbitMQ ${version} (${external ? 'your broker' : `sandbox, ${plural(nodes, 'node')}`})`;
}

export function benchLength({ durationMs, messages = 0, repeat }: Length): string {
  const length = durationMs === undefined ? plural(messages, 'message') : formatDuration(durationMs);
  return repeat > 1 ? `median of ${repeat} × ${length}` : `${length} a row`;
}

export function rateColumns(
  head: string,
  { repeat }: Length,
): Column<{ perSecond: number; perSecondSpread: Spread }>[] {
  return [
    { head, cell: (row) => formatCount(row.perSecond) },
    {
      head: 'spread',
      cell: ({ perSecondSpread: { min, max } }) => `${formatCount(min)}–${formatCount(max)}`,
      hidden: repeat === 1,
    },
  ];
}

export function varies<Row>(rows: Row[], key: keyof Row): boolean {
  return rows.some((row) => row[key] !== rows[0]![key]);
}
