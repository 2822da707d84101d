import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { BrokerKeeper } from '../../src/drill/broker-keeper.js';
import { hunt, type HuntOptions } from '../../src/hunt/hunt.js';
import { storedReport } from '../../src/join/stored-report.js';
import { SILENT } from '../../src/model/progress.js';
import { huntText } from '../../src/report/hunt-text.js';
import { reportJunit } from '../../src/report/junit.js';
import { Cleanup } from '../../src/system/cleanup.js';
import { appFile, consumer, producer } from '../support/apps.js';
import { folderWith } from '../support/cli.js';
import { outcome } from '../support/drill.js';

const cleanup = new Cleanup();
const keeper = new BrokerKeeper(cleanup);
afterAll(() => cleanup.close());

const search = (options: Partial<HuntOptions>) =>
  hunt({ budgetMs: 280_000, seed: 1, out: folderWith(), ...options }, SILENT, keeper);
const appWith = (points: object, changes = {}) =>
  appFile({ messages: 20, processes: { points, shop: producer() }, ...changes });

test('finds nothing in the correct pipeline, and says what it covered and what it did not', async () => {
  const report = await search({ messages: 100, maxTrials: 12 });
  const text = huntText(report);
  expect(report, text).toMatchObject({ verdict: 'pass', runs: [], coverage: { undecided: [] } });
  const { stages, missed } = report.coverage!;
  expect(stages.steps.covered + missed).toBe(12);
  expect(text).toMatch(/kill-broker +│ +0 │ +4 │/);
  expect(text).toMatch(
    /partition: it needs a cluster[^]*✓ PASS +nothing found in \d+ trials that hit; \d+ more not reached/,
  );
  expect(reportJunit(report)).toMatch(/tests="1" failures="0" errors="0"/);
});

test('an app that is slow to come back raises no alarm', async () => {
  const slow = consumer({}, { run: `${consumer().run}; sleep 2; exit 1` });
  const report = await search({ app: appWith(slow, { settle: '30s' }), maxTrials: 4 });
  expect(report, huntText(report)).toMatchObject({ verdict: 'pass', coverage: { undecided: [] } });
  expect(report.coverage!.faults).toContainEqual(expect.objectContaining({ fault: 'lose-delivery', covered: 1 }));
});

test('--all reports each distinct failure once', async () => {
  const report = await search({ app: appWith(consumer({ DEDUP: 'no', REQUEUE: 'yes' })), all: true, maxTrials: 14 });
  expect(report.runs.map(outcome).toSorted(), huntText(report)).toEqual(['fail duplicated', 'fail stalled']);
});

test.each([
  ['gives way to one that does', { IGNORE_CANCEL: 'yes' }, undefined, 'fail stalled', true],
  ['is still reported if there is no other', {}, 6, 'fail duplicated', false],
])('a failure that does not replay %s', { timeout: 600_000 }, async (_, env, maxTrials, expected, replays) => {
  // The consumer deduplicates only once it has been caught not to.
  const caught = join(folderWith(), 'caught');
  const run = `[ -e '${caught}' ] || export DEDUP=no; exec ${consumer().run}`;
  const teardown = `if sort "$RELCHECK_DIR/applied" | uniq -d | grep -q .; then touch '${caught}'; fi`;
  const app = appWith(consumer(env, { run }), { teardown, messages: 10 });
  const report = await search({ app, jobs: 1, maxTrials, budgetMs: 560_000 });
  expect([existsSync(caught), ...report.runs.map(outcome)], huntText(report)).toEqual([true, expected]);
  expect(report.runs[0]!.reproduced!.failed > 0).toBe(replays);
});

test('a failure that needs no fault is reported as that', async () => {
  const report = await search({ app: appWith(consumer({ SKIP: '7' })) });
  expect(report).toMatchObject({ verdict: 'fail', trials: 1, runs: [{ faults: [], counts: { lost: 2 } }] });
  expect(huntText(report)).toMatch(/2 lost, with no fault at all/);
});

test('an app file whose ids do not match is inconclusive, and nothing is searched', async () => {
  const report = await search({ app: appWith(consumer(), { id: 'header:none' }) });
  expect(report).toMatchObject({ verdict: 'inconclusive', trials: 1 });
  expect(huntText(report)).toMatch(/the ids do not match/);
});

test('runs that share something that the app file does not show take turns', async () => {
  const lock = join(folderWith(), 'lock');
  const app = appWith(consumer(), { setup: `mkdir '${lock}'`, teardown: `rm -rf '${lock}'` });
  const report = await search({ app, jobs: 2, maxTrials: 1 });
  expect(report, huntText(report)).toMatchObject({ verdict: 'pass', jobs: 1, oneAtATime: expect.any(String) });
});

test('shards join into one verdict, and a missing one is inconclusive', async () => {
  const [app, out] = [appWith(consumer()), folderWith()];
  const shard = (index: number) => search({ app, out, shard: { index, count: 2 }, jobs: 1, maxTrials: 2 });
  const first = await shard(1);
  expect(storedReport([out])).toMatchObject({ verdict: 'inconclusive', reasons: [expect.stringContaining('2')] });
  const second = await shard(2);
  expect(storedReport([out])).toMatchObject({ verdict: 'pass', trials: first.trials + second.trials });
});
