import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { appFile } from '../support/apps.js';
import { cli, folderWith } from '../support/cli.js';

test.each([
  [['chaos', 'kill-broker', '--mesages', '5'], /--mesages/],
  [['chaos', 'kill-broker', '--messages', '0'], /--messages/],
  [['chaos', 'kill-broker', '--queue-type', 'lazy'], /--queue-type/],
  [['chaos', 'kill-broker', '--settle', '5'], /--settle.*with a unit/s],
  [['chaos', 'kill-broker', '--flaw', 'transeint'], /--flaw.*Did you mean "transient"/],
  [['chaos', 'kill-broker', '--rabbitmq-home', '.'], /--rabbitmq-home \. holds no RabbitMQ/],
  [['chaos', 'kill-broker', '--url', 'amqp://u:p/ss@host'], /--url must look like.*USER:PASSWORD@/],
  [['dlq', 'list', 'dead', 'me:se cret@host/v'], /Unexpected argument: \*\*\*@host\/v/],
  [['chaos', 'kill-broker', '--kill-cmd', 'true'], /--kill-cmd .* needs --url/],
  [['chaos', 'kill-broker', '--listen', 'not an address'], /--listen/],
  [['chaos', 'kill-broker', '--listen', '203.0.113.7'], /--listen: Expected an IP address of this machine/],
  [['chaos', 'kill-broker', '--junit', '.'], /--junit: Expected the path of a file/],
  [['chaos', 'kil-broker'], /Did you mean "kill-broker"/],
  [['chaos'], /Missing 1 required arg/],
  [['chaso'], /chaso not found/],
  [['run', 'typo.yaml'], /typo\.yaml:2:19: .*Did you mean "at"/],
  [['run', 'who.yaml'], /who\.yaml:2:19: .*unknown process "pionts"\. Did you mean "points"/],
  [['run', 'nope.yaml'], /nope\.yaml: there is no such file/],
])('%j exits 2 and says why, before any broker starts', async (args, message) => {
  const cwd = folderWith({
    'typo.yaml': 'faults:\n  - { fault: cut, att: 1s }',
    'who.yaml': 'faults:\n  - { fault: cut, process: pionts }',
  });
  const { code, json, stderr } = await cli([...args, '--json'], { cwd });
  expect([code, json]).toEqual([2, { error: { code: expect.any(String), message: expect.stringMatching(message) } }]);
  expect(stderr).not.toContain('Starting RabbitMQ');
});

test('./relcheck.yaml is the default app, and a flag of the built-in pipeline is refused for it', async () => {
  const { code, stderr } = await cli(['chaos', 'nacks', '--flaw', 'no-dedup'], { cwd: dirname(appFile()) });
  expect([code, stderr]).toEqual([2, expect.stringContaining('the app is relcheck.yaml')]);
});

test("a broker that fails to boot exits 4 with the broker's own reason", async () => {
  const { code, json } = await cli([
    'chaos',
    'nacks',
    '--json',
    '--app',
    appFile({ broker: { config: { no_such_setting: 1 } } }),
  ]);
  expect([code, json.error]).toEqual([
    4,
    { code: 'broker-boot', message: expect.stringMatching(/failed to boot[^]*no_such_setting/) },
  ]);
});

test('with no RabbitMQ and no way to fetch it, it exits 4 with the install command', async () => {
  const env = { PATH: '/nowhere', RELCHECK_CACHE: folderWith() };
  const { code, stderr } = await cli(['chaos', 'nacks', '--rabbitmq', '9.9'], { env });
  expect([code, stderr]).toEqual([
    4,
    expect.stringMatching(/Found no rabbitmq-server 9\.9\. Install it with `.*install/),
  ]);
});

test('an --out that cannot be made exits 4 at once', async () => {
  const cwd = folderWith({ file: '' });
  const { code, stderr } = await cli(['chaos', 'nacks', '--out', 'file/runs'], { cwd });
  expect([code, stderr]).toEqual([4, expect.stringMatching(/^Error: Cannot keep runs in file\/runs/)]);
});

test('doctor says what it found, and starts nothing', async () => {
  const { code, json, cwd } = await cli(['doctor', '--json']);
  expect(json.checks.map(({ name }: any) => name)).toEqual(
    expect.arrayContaining(['node', 'sqlite', 'rabbitmq', 'fetching', 'power-loss']),
  );
  expect([code, existsSync(join(cwd, '.relcheck'))]).toEqual([0, false]);
});

test('hides the password of a misplaced URL whose user has an @ in its name', async () => {
  const { code, stderr } = await cli(['dlq', 'list', 'dead', 'amqp://me@corp:hunter2@localhost']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('amqp://me@corp:***@localhost')]);
});
