import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from 'amqplib';
import { expect, onTestFinished, test } from 'vitest';
import { withConnection } from '../../src/amqp/connection.js';
import { benchPipeline } from '../../src/bench/pipeline.js';
import type { Workspace } from '../../src/broker/broker.js';
import { customers } from '../../src/pipeline/shop/customers.js';
import { now } from '../../src/pipeline/order.js';
import { until } from '../../src/system/wait.js';
import { urlOf, useBroker } from '../support/broker.js';
import { cli, startCli } from '../support/cli.js';

const shared = useBroker();
const args = (flags: string) => ['bench', 'pipeline', ...flags.split(' ')];

/** A queue that is being deleted can fail the listing. */
async function objectsIn({ admin }: Workspace) {
  const { queues, exchanges } = await admin!.topology().catch(() => ({ queues: [], exchanges: [{ name: 'unknown' }] }));
  return [...queues, ...exchanges].map(({ name }) => name).filter((name) => name && !name.startsWith('amq.'));
}

/** Waits until the pipeline consumes from it. */
async function workQueueIn(workspace: Workspace) {
  let name: string | undefined;
  await until(60_000, async () =>
    Boolean((name = (await objectsIn(workspace)).find((each) => each.endsWith('.points')))),
  );
  await withConnection(workspace.endpoints, async (connection) => {
    const channel = await connection.channel();
    await until(Infinity, async () => (await channel.checkQueue(name!)).consumerCount > 0);
  });
  return name!;
}

test('compares the three modes in every format, and leaves nothing', async () => {
  const { url, workspace } = await shared.vhost();
  const files = '--csv rows.csv --html page.html --markdown summary.md';
  const { code, stdout, stderr, cwd } = await cli(args(`-C 100 --warmup 0s --url ${url} ${files}`));
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/│ single [^]*│ batch 2000 [^]*│ async 2000 [^]*✓ audit/);
  const [csv, ...pages] = ['rows.csv', 'page.html', 'summary.md'].map((name) => readFileSync(join(cwd, name), 'utf8'));
  const [head, , batch] = csv!.split('\n').map((line) => line.split(','));
  const cells = Object.fromEntries(head!.map((name, index) => [name, batch![index]]));
  expect(cells).toMatchObject({ mode: 'batch', dedup: 'table', messages: '100', applied: '100', lost: '0' });
  for (const page of pages) expect(page).toContain('async 2000');
  expect([stdout, stderr, csv, ...pages].join()).not.toContain('guest');
  expect(await objectsIn(workspace)).toEqual([]);
});

test('sweeps the kinds of dedup with several consumers, and audits the warm-up without measuring it', async () => {
  const { url } = await shared.vhost();
  const flags = '--mode async --dedup table,business-key,redis -y 2 -q 10 --queue-type classic -C 300 --warmup 200ms';
  const { code, json, stderr } = await cli(args(`${flags} --json`), { env: { RELCHECK_URL: url } });
  expect(code, stderr).toBe(0);
  expect(json.results).toMatchObject(
    ['table', 'business-key', 'redis'].map((dedup) => ({ dedup, consumers: 2, prefetch: 10, messages: 300 })),
  );
  for (const { accepted, counts, windowMs } of json.results) {
    expect(accepted).toBeGreaterThan(300);
    expect(counts.applied).toBe(accepted);
    expect(windowMs.max).toBeGreaterThanOrEqual(windowMs.p50);
  }
  expect(json.advice.map(({ code: name }: { code: string }) => name)).toContain('redis-unsafe');
});

// A slow machine only makes the window longer and the rate lower.
test('keeps to the rate, and shows the poll interval in the window', async () => {
  const { url } = await shared.vhost();
  const { results } = await benchPipeline({
    url,
    modes: ['async'],
    pollsMs: [500],
    rate: 200,
    messages: 300,
    warmupMs: 0,
  });
  expect(results[0]!.perSecond).toBeLessThan(202);
  expect(results[0]!.windowMs.max).toBeGreaterThan(400);
});

test('an order that is held up counts from when it was due', async () => {
  let room = 0;
  const load = customers({ wanted: 1, rate: 1000, batch: 1, room: () => room });
  const first = load[Symbol.asyncIterator]().next();
  const askedAt = now();
  await sleep(50);
  room = 1;
  expect((await first).value[0].placedAt).toBeLessThan(askedAt + 5);
});

test('exits 1 when another consumer takes one order away', async () => {
  const { url, endpoint, workspace } = await shared.vhost();
  const { output, ended } = startCli(args(`--mode async -r 100 -z 3s --warmup 0s --url ${url} --json`));
  const queue = await workQueueIn(workspace);
  await withConnection([endpoint], async (connection) => {
    const channel = await connection.channel();
    await channel.prefetch(1);
    const taken = await new Promise<Message | null>((resolve) => void channel.consume(queue, resolve));
    await channel.cancel(taken!.fields.consumerTag!);
    channel.ack(taken!);
    await channel.close();
  });
  const { code, json } = await ended;
  expect([code, json.results?.[0].counts.lost], output.stderr).toEqual([1, 1]);
});

test.each(['SIGINT', 'SIGKILL'] as const)('its queues expire, and go after %s', async (signal) => {
  const { url, endpoint, workspace } = await shared.vhost();
  await withConnection([endpoint], async (connection) => (await connection.channel()).assertQueue('theirs'));
  const { child, ended } = startCli(args(`-z 5m -r 100 --url ${url}`));
  await workQueueIn(workspace);
  const { queues } = await workspace.admin!.topology();
  expect(queues.filter((each) => each.settings.expires)).toHaveLength(3);
  child.kill(signal);
  await ended;
  await expect.poll(() => objectsIn(workspace), { timeout: 60_000 }).toEqual(['theirs']);
});

test('stops at a wrong password and at a blocked broker', async () => {
  const { url, endpoint, workspace } = await shared.vhost();
  const refused = await cli(args(`--url ${urlOf({ ...endpoint, password: 'hunter2' })}`));
  expect([refused.code, refused.stderr]).toEqual([4, expect.stringContaining('refused the login')]);
  expect(refused.stderr).not.toContain('hunter2');

  await shared.broker.sandbox!.setAlarm('disk', true);
  onTestFinished(() => shared.broker.sandbox!.setAlarm('disk', false));
  const { code, json } = await cli(args(`--url ${url} --json`));
  expect([code, json.error.code]).toEqual([4, 'broker-blocked']);
  expect(await objectsIn(workspace)).toEqual([]);
});

test.each([
  [{ prefetches: [0] }, '--prefetch must be'],
  [{ pollsMs: [60_000] }, '--poll must be'],
  [{ consumers: [] }, '--consumers must be'],
  [{ messages: 5, durationMs: 5 }, 'not both'],
])('refuses %j before it starts a broker', async (options, message) => {
  await expect(benchPipeline(options)).rejects.toThrow(message);
});
