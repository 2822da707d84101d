import fc from 'fast-check';
import { expect, test } from 'vitest';
import { adviseOn, timeoutAdvice } from '../../src/bench/advice.js';
import { planConfirms } from '../../src/bench/confirm-options.js';
import { prepareChecks } from '../../src/bench/gates.js';
import { Latencies } from '../../src/bench/latencies.js';
import { median } from '../../src/bench/sweep.js';
import { folderWith } from '../support/cli.js';

function latenciesOf(values: number[]) {
  const latencies = new Latencies();
  for (const ms of values) latencies.record(ms);
  return latencies;
}

test('percentiles are right to three digits', () => {
  const { p50, p99, p999, max } = latenciesOf(Array.from({ length: 10_000 }, (_, index) => index + 1)).percentiles();
  for (const ratio of [p50! / 5000, p99! / 9900, p999! / 9990, max! / 10_000]) expect(ratio).toBeCloseTo(1, 2);
});

test('the share above a timeout is the share counted one by one', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(200), { minLength: 1, maxLength: 300, size: 'max' }), fc.nat(200), (values, limit) => {
      const above = values.filter((value) => value > limit).length;
      expect(latenciesOf(values).shareAbove(limit + 0.5)).toBe(above / values.length);
    }),
  );
});

test.each([
  [0.5, 100],
  [12, 200],
  [45, 500],
  [730, 10_000],
])('a slowest confirm of %dms suggests %dms', (slowest, suggested) => {
  expect(timeoutAdvice(latenciesOf([0.1, slowest])).suggestedTimeoutMs).toBe(suggested);
});

test.each([
  ['4.2.5', 'classic', 256, false, true],
  ['4.2.5', 'quorum', 256, true, false],
  ['3.13.7', 'classic', 4096, false, true],
  ['3.13.7', 'classic', 256, false, false],
  ['3.10.8', 'classic', 4096, false, false],
  ['3.10.8', 'classic', 256, true, true],
] as const)('%s %s, %d bytes, transient %s: a warning of no fsync is %s', (version, type, size, transient, warns) => {
  const { settings, cases } = planConfirms({ queueTypes: [type], sizes: [size], transient });
  const advice = adviseOn({ version, nodes: 1 }, settings, cases as any);
  expect(advice.some(({ code }) => code === 'no-fsync')).toBe(warns);
});

test('a baseline is matched row by row, and passes down to its tolerance', async () => {
  const { cases } = planConfirms({ modes: ['async'], windows: [10, 20] });
  const results = [
    { ...cases[1], perSecond: 2000 },
    { ...cases[0], perSecond: 1000 },
  ];
  const folder = folderWith({ 'before.json': JSON.stringify({ schemaVersion: 1, results }) });
  const check = await prepareChecks({ baseline: `${folder}/before.json`, tolerance: 0.1 }, cases);
  const rows = [900, 1799].map((perSecond, index) => ({ ...cases[index], perSecond, missing: 0 }));
  expect(check(rows as any).map(({ passed }) => passed)).toEqual([true, true, false]);
});

test('the median of an even number of runs lies between the middle two', () => {
  expect([median([9, 100, 20]), median([100, 9, 20, 30])]).toEqual([20, 25]);
});

test('a sweep of too many rows is refused', () => {
  const many = Array.from({ length: 30 }, (_, index) => index + 1);
  expect(() => planConfirms({ sizes: many, windows: many })).toThrow('The most is 500');
});
