import type { Spread } from '../model/bench-result.js';
import { UsageError } from '../model/errors.js';
import { formatCount } from '../model/text.js';

const MAX_ROWS = 500;

/** Every combination of the lists' values, with the last list changing fastest. */
export function combinations<T extends object>(lists: { [K in keyof T]: readonly T[K][] }): T[] {
  const distinct = Object.entries<readonly unknown[]>(lists).map(([key, list]) => [key, [...new Set(list)]] as const);
  refuseTooMany(distinct.reduce((count, [, list]) => count * list.length, 1));
  return distinct.reduce(
    (rows, [key, list]) => rows.flatMap((row) => list.map((value) => ({ ...row, [key]: value }))),
    [{}],
  ) as T[];
}

export function refuseTooMany(rows: number): void {
  if (rows <= MAX_ROWS) return;
  throw new UsageError('bad-flag', `These lists make ${formatCount(rows)} rows or more. The most is ${MAX_ROWS}.`);
}

/** Runs every case once and then all again, so that a machine that drifts favours none. Gives each case's runs. */
export async function interleave<C, R>(
  cases: C[],
  repeat: number,
  run: (one: C, position: string) => Promise<R>,
): Promise<R[][]> {
  const runs = cases.map((): R[] => []);
  const total = cases.length * repeat;
  for (let done = 0; done < total; done++) {
    const index = done % cases.length;
    runs[index]!.push(await run(cases[index]!, `${done + 1}/${total}`));
  }
  return runs;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

export function spread(values: number[]): Spread {
  return { min: Math.min(...values), max: Math.max(...values) };
}

export function rounded(value: number, decimals: number): number {
  return Number(value.toFixed(decimals));
}
