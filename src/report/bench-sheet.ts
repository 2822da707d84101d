import type { Advice } from '../model/bench-result.js';
import type { Grid } from './grids.js';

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
