import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Connection, withConnection } from '../../src/amqp/connection.js';
import { parseEndpoint } from '../../src/amqp/endpoint.js';
import { appFile, consumer, producer } from '../support/apps.js';
import { urlOf, useBroker } from '../support/broker.js';
import { cli, folderWith, startCli } from '../support/cli.js';
import { PATIENTLY } from '../support/leftovers.js';
import { answers, PASSWORD, useOwnBroker } from '../support/own-broker.js';

const on = <T>(url: string, work: (connection: Connection) => Promise<T>) => withConnection([parseEndpoint(url)], work);

/** Fills a queue that relcheck has no business with, and gives the way to read it out. */
async function bystander(url: string) {
  await on(url, async (connection) => {
    const channel = await connection.confirmChannel();
    await channel.assertQueue('bystander', { arguments: { 'x-queue-type': 'quorum' } });
    for (const body of ['a', 'b', 'c']) channel.sendToQueue('bystander', Buffer.from(body), { persistent: true });
    await channel.waitForConfirms();
  });
  return () =>
    on(url, async (connection) => {
      const channel = await connection.channel();
      const seen = [];
      for (let message; (message = await channel.get('bystander', { noAck: true }));)
        seen.push(`${message.content}${message.fields.redelivered ? ' again' : ''}`);
      return seen;
    });
}

describe('with no control commands', () => {
  const shared = useBroker();

  test('chaos all runs the wire and app faults, skips the rest with a reason, and leaves the vhost as it was', async () => {
    const { url, workspace } = await shared.vhost();
    const readBystander = await bystander(url);
    const before = await workspace.admin!.topology();
    const { code, json } = await cli(['chaos', 'all', '--json', '--messages', '200'], { env: { RELCHECK_URL: url } });
    const skipped = json.runs.filter(({ verdict }: any) => verdict === 'skipped');
    expect(json.runs.filter(({ verdict }: any) => !['pass', 'skipped'].includes(verdict))).toEqual([]);
    expect(skipped.map(({ scenario }: any) => scenario).join(' ')).toBe(
      'dead-letter-outage disk-alarm downstream-outage expiry kill-broker memory-alarm overflow pause-broker power-loss restart-broker',
    );
    expect(skipped.find(({ scenario }: any) => scenario === 'kill-broker').reasons[0]).toContain(
      'Pass --kill-cmd and --start-cmd',
    );
    expect(code).toBe(0);
    expect(await workspace.admin!.topology()).toEqual(before);
    expect(await readBystander()).toEqual(['a', 'b', 'c']);
  }, 600_000);

  test("after a SIGKILL of relcheck, the pipeline's objects still go", async () => {
    const { url, workspace } = await shared.vhost();
    const before = await workspace.admin!.topology();
    const { child, output } = startCli(['chaos', 'nacks', '--url', url, '--duration', '1h']);
    await expect.poll(() => output.stderr, PATIENTLY).toContain('nacks: nack');
    child.kill('SIGKILL');
    await expect.poll(() => workspace.admin!.topology(), PATIENTLY).toEqual(before);
  });

  test("what is stuck in the app's own queue stays there, and is not called lost", async () => {
    const { endpoint, workspace } = await shared.vhost();
    const app = appFile(
      { processes: { points: consumer({}, { restart: false }), shop: producer() } },
      { 's.yaml': 'faults: [{ fault: kill-process, at: { ack: 20 } }]' },
    );
    const { json } = await cli(['run', 's.yaml', '--json', '--url', urlOf(endpoint)], { cwd: dirname(app) });
    const { counts, verdict } = json.runs[0];
    expect([verdict, counts.lost, counts.stalled + counts.applied]).toEqual(['fail', 0, 50]);
    expect((await workspace.depths(['work'])).get('work')!.total).toBeGreaterThanOrEqual(counts.stalled);
  });
});

describe('with control commands', () => {
  const own = useOwnBroker();

  test('flags let the built-in pipeline drill it, and the password is written nowhere', async () => {
    const readBystander = await bystander(own.urls[0]!);
    const { code, json, stdout, stderr, cwd } = await cli([
      'chaos',
      'kill-broker',
      'restart-broker',
      'pause-broker',
      '--json',
      '--url',
      own.urls[0]!,
      ...own.flags,
    ]);
    expect([code, json.runs?.map(({ verdict }: any) => verdict)], stdout).toEqual([0, ['pass', 'pass', 'pass']]);
    const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const written = [
      stdout,
      stderr,
      ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')),
    ];
    expect(written.filter((text) => text.includes(PASSWORD))).toEqual([]);
    expect(await readBystander()).toEqual(['a', 'b', 'c']);
  });

  test('the kill is real: transient messages are lost', async () => {
    const { code, json } = await cli([
      'chaos',
      'kill-broker',
      '--flaw',
      'transient',
      '--settle',
      '3s',
      '--json',
      '--url',
      own.urls[0]!,
      ...own.flags,
    ]);
    expect([code, json.runs[0].counts.lost > 0]).toEqual([1, true]);
  });

  test('a command that does nothing earns no pass', async () => {
    const { code, stderr } = await cli([
      'chaos',
      'kill-broker',
      '--url',
      own.urls[0]!,
      '--kill-cmd',
      'true',
      '--start-cmd',
      'true',
    ]);
    expect([code, stderr]).toEqual([4, expect.stringContaining('still answers after the "kill" command')]);
  });

  test('a node that was frozen when relcheck got SIGKILL is thawed', async () => {
    const cwd = folderWith({ 's.yaml': 'faults: [{ fault: pause-broker, for: 1h }]' });
    const { child } = startCli(['run', 's.yaml', '--url', own.urls[0]!, ...own.flags], { cwd });
    await expect.poll(() => answers(own.urls[0]!), PATIENTLY).toBe(false);
    child.kill('SIGKILL');
    await expect.poll(() => answers(own.urls[0]!), PATIENTLY).toBe(true);
  });
});

describe('a cluster, with commands from the app file', () => {
  const own = useOwnBroker(3);

  test('each node is killed in turn, since the broker does not say who leads', async () => {
    const control = { kill: `echo $RELCHECK_NODE >> killed; ${own.control.kill}`, start: own.control.start };
    const cwd = dirname(
      appFile({
        broker: { control },
        settle: '15s',
        processes: { points: consumer({ QUEUE_TYPE: 'quorum' }), shop: producer() },
      }),
    );
    const { code, stdout } = await cli(['chaos', 'kill-leader', ...own.urls.flatMap((url) => ['--url', url])], { cwd });
    expect(code, stdout).toBe(0);
    expect(readFileSync(join(cwd, 'killed'), 'utf8')).toBe('1\n2\n3\n');
  });
});
