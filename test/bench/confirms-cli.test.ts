import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withConnection } from '../../src/amqp/connection.js';
import { Cleanup } from '../../src/system/cleanup.js';
import { reservePort } from '../../src/system/ports.js';
import { until } from '../../src/system/wait.js';
import { urlOf, useBroker } from '../support/broker.js';
import { cli, folderWith, startCli } from '../support/cli.js';

const shared = useBroker();
const args = (flags: string) => ['bench', 'confirms', ...flags.split(' ')];
const SHORT = '-C 100 --warmup 0s';

async function withPolicy(definition: object) {
  const vhost = await shared.vhost();
  const policy = {
    name: 'p',
    vhost: vhost.endpoint.vhost,
    pattern: '.*',
    'apply-to': 'queues',
    priority: 0,
    definition,
  };
  await vhost.workspace.admin!.importDefinitions({ policies: [policy] });
  return vhost;
}

test('compares three modes in a table, and writes CSV and percentile files', async () => {
  const { url } = await shared.vhost();
  const { code, stdout, cwd } = await cli(args(`${SHORT} --url ${url} --csv out/rows.csv --hdr out/lat.hgrm`));
  expect(code).toBe(0);
  expect(stdout).toMatch(/│ single +│ +[\d,]+ │ +1\.00 │[^]*│ batch 100 [^]*│ async 1000 /);
  expect(stdout).toContain('Suggested confirm timeout');
  expect(stdout).toContain('✓ audit');
  expect(stdout).not.toContain('fsync');
  expect(readdirSync(join(cwd, 'out')).sort()).toEqual([
    'lat.async1000-quorum-256B.hgrm',
    'lat.batch100-quorum-256B.hgrm',
    'lat.single-quorum-256B.hgrm',
    'rows.csv',
  ]);
  const [head, , batch] = readFileSync(join(cwd, 'out/rows.csv'), 'utf8').split('\n');
  const cells = Object.fromEntries(head!.split(',').map((name, index) => [name, batch!.split(',')[index]]));
  expect(cells).toMatchObject({ mode: 'batch', batchSize: '100', window: '', messages: '100', missing: '0' });
  const hdr = readFileSync(join(cwd, 'out/lat.batch100-quorum-256B.hgrm'), 'utf8');
  expect(hdr).toMatch(/^ +Value +Percentile +TotalCount[^]*Total count += +100\]/);
  expect(Number(/Max += +([\d.]+)/.exec(hdr)![1])).toBe(Number(cells.maxMs));
});

test('prints JSON that holds no password, and takes the short flags of PerfTest', async () => {
  const { url } = await shared.vhost();
  const flags = `--mode async -s 0,1KiB -r 500 -x 2 -z 100ms -c 5 --warmup 0s --transient --json`;
  const { code, json, stdout, stderr } = await cli(args(flags), { env: { RELCHECK_URL: url } });
  expect(code).toBe(0);
  const number = expect.any(Number);
  const row = { mode: 'async', queueType: 'quorum', publishers: 2, window: 5, perSecond: number, missing: 0 };
  const latencyMs = { p50: number, p99: number, p999: number, max: number };
  expect(json).toMatchObject({
    schemaVersion: 1,
    broker: { version: shared.broker.info.version },
    settings: { rate: 500, durationMs: 100, transient: true },
    results: [0, 1024].map((size) => ({ ...row, size, latencyMs, messages: number, cpuUsPerMessage: number })),
  });
  expect(stdout + stderr).not.toContain('guest');
});

test('exits 1 when confirmed messages are not in the queue', async () => {
  const { url } = await withPolicy({ 'max-length': 30 });
  const { code, json } = await cli(args(`--mode async ${SHORT} --url ${url} --json`));
  expect(code).toBe(1);
  expect(json).toMatchObject({ verdict: 'fail', results: [{ messages: 100, missing: 70 }] });
});

test.each([
  ['--min-rate 1 --max-p99 1m --baseline slow.json', 0, /✓ min-rate[^]*✓ max-p99[^]*✓ baseline/],
  ['--min-rate 99000000', 1, /✗ min-rate/],
  ['--max-p99 1us', 1, /✗ max-p99/],
  ['--baseline fast.json --tolerance 10%', 1, /✗ baseline/],
])('%s exits %i', async (flags, exitCode, line) => {
  const { url } = await shared.vhost();
  const baseline = (perSecond: number) =>
    JSON.stringify({ schemaVersion: 1, results: [{ mode: 'async', queueType: 'quorum', size: 256, perSecond }] });
  const cwd = folderWith({ 'slow.json': baseline(1), 'fast.json': baseline(1e9) });
  const { code, stdout } = await cli(args(`--mode async ${SHORT} --url ${url} ${flags}`), { cwd });
  expect(stdout).toMatch(line);
  expect(code).toBe(exitCode);
});

test.each(['SIGINT', 'SIGKILL'] as const)('removes its queues after %s, and leaves others alone', async (signal) => {
  const { url, endpoint, workspace } = await shared.vhost();
  await withConnection([endpoint], async (connection) => (await connection.channel()).assertQueue('theirs'));
  const count = () =>
    workspace.admin!.topology().then(
      ({ queues }) => queues.length,
      () => NaN,
    );
  const { child, ended } = startCli(args(`-z 5m -r 100 --nack-rate 1% --queue-type classic --url ${url}`));
  expect(await until(60_000, async () => (await count()) === 3)).toBe(true);
  child.kill(signal);
  await ended;
  await until(60_000, async () => (await count()) === 1);
  expect((await workspace.admin!.topology()).queues.map(({ name }) => name)).toEqual(['theirs']);
});

test('says what is wrong with a URL, and never the password', async () => {
  const { endpoint } = await shared.vhost();
  const cleanup = new Cleanup();
  onTestFinished(() => cleanup.close());
  for (const [change, cause] of [
    [{ password: 'hunter2' }, 'refused the login'],
    [{ vhost: 'missing' }, 'vhost "missing"'],
    [{ password: 'hunter2', port: await reservePort(cleanup) }, 'connection was refused'],
  ] as const) {
    const { code, stdout, stderr } = await cli(args(`--json --url ${urlOf({ ...endpoint, ...change })}`));
    expect([code, stderr]).toEqual([4, expect.stringContaining(cause)]);
    expect(stdout + stderr).not.toContain('hunter2');
  }
});

test.each(['single', 'none'])('%s stops at a blocked broker, and leaves nothing', async (mode) => {
  const { url, workspace } = await shared.vhost();
  await shared.broker.sandbox!.setAlarm('disk', true);
  onTestFinished(() => shared.broker.sandbox!.setAlarm('disk', false));
  const { code, json } = await cli(args(`--mode ${mode} --confirm-timeout 10m --url ${url} --json`));
  expect([code, json.error.code]).toEqual([4, 'broker-blocked']);
  expect((await workspace.admin!.topology()).queues).toEqual([]);
});

test('stops when the broker keeps refusing', async () => {
  const { url } = await withPolicy({ 'max-length': 5, overflow: 'reject-publish' });
  const { code, stderr } = await cli(args(`--mode batch --queue-type classic ${SHORT} --url ${url}`));
  expect([code, stderr]).toEqual([4, expect.stringContaining('Does a policy limit')]);
});

test('passes on why the broker closed the channel', async () => {
  const { url } = await shared.vhost();
  const { code, stderr } = await cli(args(`--mode single -s 17MiB ${SHORT} --url ${url}`));
  expect([code, stderr]).toEqual([4, expect.stringContaining('larger than configured max size')]);
});

test.each([
  ['--mode fast', /--mode[^]*"fast"/],
  ['--size 4XB', /--size[^]*"4XB"/],
  ['--size 1000MiB', /--size must be/],
  ['--window 0', /--window must be/],
  ['--batch-size 1.5', /--batch-size/],
  ['-z 5', /--duration[^]*unit/],
  ['-z 1s -C 5', /--messages/],
  ['--rate 0', /--rate must be/],
  ['--nack-rate 5', /--nack-rate[^]*10%/],
  ['--nack-rate 101%', /--nack-rate must be/],
  ['--callback-cost 100ms', /--callback-cost/],
  ['--mode none --max-p99 5ms', /--max-p99/],
  ['--tolerance 5%', /--baseline/],
  ['--baseline absent.json', /absent.json/],
  ['--baseline other.json', /no row for single, quorum, 256 B/],
  ['--csv .', /--csv/],
])('refuses %s before it starts a broker', async (flags, message) => {
  const cwd = folderWith({ 'other.json': '{"schemaVersion":1,"results":[]}' });
  const { code, stderr } = await cli(args(flags), { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toContain('Starting');
});
