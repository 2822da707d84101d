import {
  type BenchCheck,
  type ConfirmCase,
  type ConfirmRow,
  describeCase,
  formatShare,
} from '../model/bench-result.js';
import { UsageError } from '../model/errors.js';
import { formatCount, plural } from '../model/text.js';

export interface GateOptions {
  /** Messages a second that every row must reach. */
  minRate?: number;
  maxP99Ms?: number;
  /** The path of an earlier result, as JSON. */
  baseline?: string;
  /** How far below the baseline a row's rate may fall, from 0 to 1. */
  tolerance?: number;
}

/** A gate's word on one row, or nothing if it does not apply to that row. */
type Gate = (row: ConfirmRow, index: number) => { passed: boolean; measured: string } | undefined;

/** Refuses a gate that could not be judged before any time is spent, and gives the function that judges the rows. */
export async function prepareChecks(
  { minRate, maxP99Ms, baseline, tolerance = 0.1 }: GateOptions,
  cases: ConfirmCase[],
): Promise<(rows: ConfirmRow[]) => BenchCheck[]> {
  const gates = new Map<BenchCheck['check'], Gate>();
  if (minRate !== undefined) {
    if (!(minRate > 0)) throw new UsageError('bad-flag', '--min-rate must be above 0.');
    gates.set('min-rate', ({ perSecond }) => ({
      passed: perSecond >= minRate,
      measured: `${formatCount(perSecond)} msg/s (at least ${formatCount(minRate)})`,
    }));
  }
  if (maxP99Ms !== undefined) {
    if (cases.every(({ mode }) => mode === 'none')) {
      throw new UsageError('bad-flag', '--max-p99 needs a mode with confirms: none has no latency.');
    }
    gates.set('max-p99', ({ latencyMs: { p99 } }) =>
      p99 === null ? undefined : { passed: p99 <= maxP99Ms, measured: `p99 ${p99}ms (at most ${maxP99Ms}ms)` },
    );
  }
  if (baseline !== undefined) gates.set('baseline', await baselineGate(baseline, tolerance, cases));
  return (rows) => [
    ...audit(rows),
    ...[...gates].flatMap(([check, gate]) =>
      rows.flatMap((row, index) => {
        const word = gate(row, index);
        return word ? [{ check, passed: word.passed, message: `${describeCase(row)}: ${word.measured}` }] : [];
      }),
    ),
  ];
}

async function baselineGate(path: string, tolerance: number, cases: ConfirmCase[]): Promise<Gate> {
  if (!(tolerance >= 0 && tolerance < 1)) throw new UsageError('bad-flag', '--tolerance must be below 100%.');
  const rates = (await import('./baseline.js')).baselineRates(path, cases);
  const unmatched = cases[rates.indexOf(undefined)];
  if (unmatched) {
    const message = `--baseline ${path} has no row for ${describeCase(unmatched)}. Make it with the same flags.`;
    throw new UsageError('bad-baseline', message);
  }
  return ({ perSecond }, index) => {
    const before = rates[index]!;
    const change = `${formatShare(Math.abs(perSecond / before - 1))} ${perSecond < before ? 'below' : 'above'}`;
    return {
      passed: perSecond >= before * (1 - tolerance),
      measured: `${formatCount(perSecond)} msg/s, ${change} ${formatCount(before)} (at most ${formatShare(tolerance)} below)`,
    };
  };
}

function audit(rows: ConfirmRow[]): BenchCheck[] {
  const short = rows.filter(({ missing }) => missing > 0);
  if (short.length === 0) return [{ check: 'audit', passed: true, message: 'the queues held every confirmed message' }];
  return short.map((row) => ({
    check: 'audit',
    passed: false,
    message: `${describeCase(row)}: ${plural(row.missing, `${row.unsafe ? 'sent' : 'confirmed'} message`)} missing from the queue`,
  }));
}
