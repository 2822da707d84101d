import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { useBroker } from '../support/broker.js';
import { folderWith, startCli } from '../support/cli.js';
import { testContract } from '../support/contract.js';
import { drill, outcome, summary } from '../support/drill.js';
import { PATIENTLY } from '../support/leftovers.js';

describe.each([
  ['4.2', 'fail lost', ['classic-queue-no-fsync']],
  ['3.10.8', 'pass', []],
])('on %s', (rabbitmq, classicOutcome, findings) => {
  const shared = useBroker({ rabbitmq, powerSwitch: true });

  test(`a durable classic queue of persistent messages: ${classicOutcome}`, async () => {
    const run = await drill(shared.broker, 'power-loss', { pipeline: { queueType: 'classic' }, settleMs: 2500 });
    expect([outcome(run), run.findings.map(({ code }) => code)], summary(run)).toEqual([classicOutcome, findings]);
  });

  // It runs on the pipeline's quorum queues.
  testContract(shared, 'power-loss');
});

test('no mount and no loop device outlives a SIGKILL', async () => {
  const TMPDIR = folderWith();
  const held = () =>
    `${readFileSync('/proc/mounts')}${execFileSync('losetup', ['--list'])}`
      .split('\n')
      .filter((line) => line.includes(TMPDIR));
  const { child, output } = startCli(['chaos', 'power-loss'], { env: { TMPDIR } });
  await expect.poll(() => output.stderr, PATIENTLY).toContain('power-loss: running');
  expect(held()).toHaveLength(2);
  child.kill('SIGKILL');
  await expect.poll(() => [...held(), ...readdirSync(TMPDIR)], PATIENTLY).toEqual([]);
});

test('without the right to mount it exits 4, and says what it needs', async () => {
  const { code, stderr } = await startCli(['chaos', 'power-loss'], {
    through: ['setpriv', '--bounding-set=-sys_admin'],
  }).ended;
  expect([code, stderr]).toEqual([4, expect.stringContaining('needs Linux, the right to mount')]);
});
