import { describe, expect, test } from 'vitest';
import { redrive } from '../../src/dlq/redrive.js';
import { until } from '../../src/system/wait.js';
import { cli, startCli } from '../support/cli.js';
import { diedIn, ids, type Shared, siteOn } from './site.js';

export function cliCases(shared: Shared) {
  describe('the commands', () => {
    test('list shows bodies only on request, escaped, and exits 1 over --max-depth', async () => {
      const site = await siteOn(shared, 'classic');
      await site.kill('work', ['id\x07'], {}, 'secret\x1b[2J\u009b');
      await site.park(['m'], diedIn('red\x1b[31m'));
      const list = (...flags: string[]) => cli(['dlq', 'list', 'dead', '--url', site.url, ...flags]);
      const plain = await list('--max-depth', '2');
      expect(plain).toMatchObject({ code: 0, stdout: expect.stringMatching(/1 │ rejected │ red\\x1b\[31m/) });
      expect(plain.stdout).not.toContain('secret');
      expect((await list('--bodies')).stdout).toContain('id\\x07 · from work · 12 bytes\n  secret\\x1b[2J\\x9b\n');
      const over = await list('--max-depth', '1', '--json', '--bodies');
      expect(over).toMatchObject({ code: 1, json: { depth: 2, overMaxDepth: true } });
      expect(over.stdout).toContain('secret\\u001b[2J\\u009b');
    });

    test('redrive is a dry run without --yes, and exits 1 if a message had to stay', async () => {
      const site = await siteOn(shared, 'classic');
      await site.kill('work', ids(2));
      await site.park(['orphan'], diedIn('gone'));
      const args = ['dlq', 'redrive', 'dead', '--url', site.url];
      expect(await cli(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('2 messages would be moved') });
      expect(await site.depth('work')).toBe(0);
      expect(await cli([...args, '--yes', '--json', '--id', 'm-1'])).toMatchObject({ code: 0, json: { moved: 1 } });
      expect(await cli([...args, '--yes'])).toMatchObject({ code: 1, stdout: expect.stringContaining('missing') });
      expect(await site.drainIds('work')).toEqual(['m-1', 'm-0']);
    });

    test('bad usage exits 2, and a missing queue 4', async () => {
      const { url } = await siteOn(shared, 'classic');
      expect((await cli(['dlq', 'list', 'dead'])).code).toBe(2);
      expect((await cli(['dlq', 'redrive', 'dead', '--url', url, '--to', 'dead'])).code).toBe(2);
      const missing = await cli(['dlq', 'list', 'nope', '--url', url, '--json']);
      expect(missing).toMatchObject({ code: 4, json: { error: { code: 'no-queue' } } });
    });
  });

  describe.each(['classic', 'quorum'])('an interrupted redrive from a %s queue', (type) => {
    test('loses nothing to SIGKILL, and leaves no exchange', async () => {
      const site = await siteOn(shared, type);
      await site.park(ids(3000), diedIn('work'));
      const { child, ended } = startCli(['dlq', 'redrive', 'dead', '--url', site.url, '--yes', '--rate', '300']);
      await until(60_000, async () => (await site.depth('work')) > 30, 1);
      child.kill('SIGKILL');
      expect((await ended).code).toBe(null);
      const [dead, work] = [await site.drainIds('dead'), await site.drainIds('work')];
      expect(dead.length).toBeGreaterThan(0);
      expect(new Set([...work, ...dead])).toEqual(new Set(ids(3000)));
      expect(await until(30_000, async () => !(await site.exchanges()).join().includes('relcheck'))).toBe(true);
    });
  });

  test('a rotation of a full drop-head queue loses nothing to SIGKILL', async () => {
    const site = await siteOn(shared, 'quorum', { 'x-max-length': 5000 });
    await site.park(ids(5000), diedIn('gone'));
    const { child, ended } = startCli(['dlq', 'redrive', 'dead', '--url', site.url, '--yes']);
    await until(60_000, async () => child.exitCode !== null || (await site.depth('dead')) <= 4000, 1);
    await until(60_000, async () => (await site.depth('dead')) > 4000, 1);
    child.kill('SIGKILL');
    await ended;
    expect(new Set(await site.drainIds('dead'))).toEqual(new Set(ids(5000)));
  });

  test('a redrive whose broker is killed says so, and a second one finishes it', async () => {
    const site = await siteOn(shared, 'quorum');
    await site.workQueue('safe', { 'x-queue-type': 'quorum' });
    await site.park(ids(1000), diedIn('safe'));
    await shared.broker.checkpoint();
    const first = redrive({ ...site.source, rate: 100 }).catch((error) => error);
    await until(60_000, async () => (await site.depth('safe')) > 10, 1);
    await shared.broker.act('kill', 0);
    expect((await first).message).toContain('Stopped after reading');
    await shared.broker.act('start', 0);
    await until(60_000, async () => {
      await redrive(site.source).catch(() => {});
      return (await site.workspace.depths(['dead'])).get('dead')?.total === 0;
    });
    const arrived = new Set<string>();
    const channel = await (await site.reconnect()).channel();
    for (let message; (message = await channel.get('safe', { noAck: true }));)
      arrived.add(message.properties.messageId);
    expect(arrived).toEqual(new Set(ids(1000)));
  });
}
