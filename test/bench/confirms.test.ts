import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { benchConfirms, type ConfirmsOptions } from '../../src/bench/confirms.js';
import type { Workspace } from '../../src/broker/broker.js';
import { until } from '../../src/system/wait.js';
import { useBroker } from '../support/broker.js';

const shared = useBroker();

async function bench(options: ConfirmsOptions, meanwhile?: (workspace: Workspace) => Promise<void>) {
  const { url, workspace } = await shared.vhost();
  const result = benchConfirms({ url, warmupMs: 0, ...options });
  await Promise.all([result.catch(() => {}), meanwhile?.(workspace)]);
  return result;
}

async function piled(workspace: Workspace) {
  // A queue may be deleted between being listed and being described.
  const { queues = [] } = await workspace.admin!.topology().catch(() => ({ queues: undefined }));
  const depths = await workspace.depths(queues.map(({ name }) => name));
  return { queues, total: [...depths.values()].reduce((sum, depth) => sum + (depth?.total ?? 0), 0) };
}

function pauseFor(ms: number) {
  return async (workspace: Workspace) => {
    await until(60_000, async () => (await piled(workspace)).total > 0);
    await shared.broker.act('pause', 0);
    await sleep(ms);
    await shared.broker.act('resume', 0);
  };
}

test('sweeps every mode, and repeats them interleaved', async () => {
  const { url } = await shared.vhost();
  const steps: string[] = [];
  const { results, verdict } = await benchConfirms(
    {
      url,
      modes: ['single', 'batch', 'async', 'tx', 'none'],
      queueTypes: ['quorum', 'classic'],
      windows: [7, 50],
      publishers: [3],
      messages: 200,
      warmupMs: 10,
      repeat: 2,
    },
    { step: (text) => steps.push(text.replace(/ \(\d+\/24\)$/, '')), detail() {} },
  );
  expect(verdict).toBe('pass');
  expect(results.slice(6).map(({ mode, batchSize, window }) => [mode, batchSize, window])).toEqual([
    ['single', undefined, undefined],
    ['batch', 100, undefined],
    ['async', undefined, 7],
    ['async', undefined, 50],
    ['tx', 100, undefined],
    ['none', undefined, undefined],
  ]);
  expect(new Set(steps).size).toBe(12);
  expect(steps.slice(12)).toEqual(steps.slice(0, 12));
  for (const [index, row] of results.entries()) {
    expect(row).toMatchObject({ messages: 400, missing: 0, resent: 0, duplicates: 0, unsafe: row.mode === 'none' });
    expect(row.perSecond).toBeCloseTo((row.perSecondSpread.min + row.perSecondSpread.max) / 2, 1);
    expect(row.ratioToSingle).toBeCloseTo(row.perSecond / results[index < 6 ? 0 : 6]!.perSecond, 1);
    expect(row.cpuUsPerMessage).toBeGreaterThan(0);
    expect(row.latencyCurve.at(-1)?.ms ?? null).toBe(row.latencyMs.max);
    expect(row.latencyMs.max === null).toBe(row.unsafe);
  }
});

test('a nack costs a whole batch, or exactly the message', async () => {
  const modes: ConfirmsOptions['modes'] = ['single', 'batch', 'async', 'tx', 'none'];
  const { results } = await bench({ modes, messages: 400, batchSizes: [20], nackRate: 0.01, warmupMs: 10 });
  expect(results.map((row) => [row.mode, row.messages, row.nacked, row.resent, row.duplicates, row.missing])).toEqual([
    ['single', 400, 4, 4, 0, 0],
    ['batch', 400, 4, 80, 76, 0],
    ['async', 400, 4, 4, 0, 0],
    ['tx', 400, 4, 80, 76, 0],
    ['none', 400, 4, 0, 0, 4],
  ]);
});

test('with a rate, a paused broker shows in every message that was due meanwhile', async () => {
  const { results } = await bench({ modes: ['single'], rate: 200, messages: 800 }, pauseFor(1500));
  const [row] = results;
  // Some 300 were due in the pause, and 80 of them waited over a second. Only one was in flight.
  expect(row!.latencyCurve.find(({ percentile }) => percentile === 90)!.ms).toBeGreaterThan(1000);
  expect(row!.timeouts.find(({ timeoutMs }) => timeoutMs === 1000)!.missed).toBeLessThan(0.01);
  expect(row!.perSecond).toBeLessThanOrEqual(200);
  expect(row!.messages).toBe(800);
});

test('a rate that a mode cannot reach is named, and what it left unsent counts as waiting', async () => {
  const { results, advice } = await bench({ modes: ['single'], rate: 1_000_000, durationMs: 200 });
  expect(results[0]!.messages + results[0]!.unsent).toBe(200_000);
  expect(results[0]!.latencyMs.p50).toBeGreaterThan(200);
  expect(advice.map(({ code }) => code)).toContain('rate-not-reached');
});

test('an added round trip is in every confirm', async () => {
  const { results } = await bench({ modes: ['single', 'async'], messages: 10, latencyMs: 30 });
  for (const row of results) expect(row.latencyCurve[0]!.ms).toBeGreaterThanOrEqual(30);
  expect(results[0]!.perSecond).toBeLessThan(1000 / 30);
});

test('a slow callback caps the rate, and delays the confirms behind it', async () => {
  const { results } = await bench({ modes: ['async'], messages: 100, windows: [100], callbackCostMs: 2 });
  expect(results[0]!.perSecond).toBeLessThan(500);
  expect(results[0]!.latencyMs.max).toBeGreaterThan(190);
});

test('piles up no more than its cap, in queues that expire, and audits them all', async () => {
  const { url, workspace } = await shared.vhost();
  let running = true;
  const options: ConfirmsOptions = { modes: ['async'], queueTypes: ['classic'], sizes: [1 << 20], messages: 300 };
  const run = benchConfirms({ url, warmupMs: 0, ...options }).finally(() => (running = false));
  const seen = [];
  while (running) seen.push(await piled(workspace));
  const { results, advice } = await run;
  expect(results[0]).toMatchObject({ messages: 300, missing: 0, duplicates: 0 });
  expect(Math.max(...seen.map(({ total }) => total))).toBeLessThanOrEqual(128);
  const queues = seen.flatMap((moment) => moment.queues);
  expect(queues).not.toEqual([]);
  for (const { settings } of queues) expect(settings.expires).toBeGreaterThan(0);
  expect(advice.map(({ code }) => code)).toEqual(['timeout', 'no-fsync', 'capped']);
  expect((await piled(workspace)).queues).toEqual([]);
});

test.each(['async', 'none'] as const)('%s gives up on a silent broker', async (mode) => {
  const run = bench(
    { modes: [mode], durationMs: 120_000, confirmTimeoutMs: 1000, rate: 20_000, sizes: [2048] },
    pauseFor(3000),
  );
  await expect(run).rejects.toMatchObject({ code: 'broker-silent' });
});
