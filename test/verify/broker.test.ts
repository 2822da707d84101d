import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { withConnection } from '../../src/amqp/connection.js';
import { useBroker } from '../support/broker.js';
import { folderWith } from '../support/cli.js';
import { drill, outcome, summary } from '../support/drill.js';
import { fileLedgers, verifyIn } from './ledgers.js';

const shared = useBroker();

test('--url calls no id lost while a queue holds a message, and takes nothing from it', async () => {
  const { url, endpoint } = await shared.vhost();
  const cwd = fileLedgers({ accepted: ['a', 'b'], applied: ['a'] }, { deadLetterQueues: ['dead'] });
  const look = (queue: string) => verifyIn(cwd, ['--queue', queue], { RELCHECK_URL: url });
  await withConnection([endpoint], async (connection) => {
    const channel = await connection.confirmChannel();
    for (const queue of ['work', 'dead']) await channel.assertQueue(queue);
    channel.sendToQueue('work', Buffer.from('b'));
    await channel.waitForConfirms();

    const waiting = await look('work');
    expect([waiting.code, waiting.run.reasons]).toEqual([3, ['1 id not placed: work holds 1 message']]);
    expect(waiting.stdout + waiting.stderr).not.toContain(`:${endpoint.password}@`);
    expect(await channel.get('work', { noAck: true })).toMatchObject({ fields: { redelivered: false } });
  });
  expect(await look('work')).toMatchObject({ code: 1, run: { ids: { lost: ['b'] } } });
  const misspelt = await look('wrok');
  expect([misspelt.code, misspelt.run.reasons[0]]).toEqual([3, 'there is no queue wrok in this vhost']);
});

test.each([
  ['lost-publishes', 'no-confirms', 'lost'],
  ['kill-producer', 'no-sweep', 'stalled'],
] as const)('the built-in pipeline repairs from its outbox: %s with %s', async (name, flaw, offence) => {
  const drilled = await drill(shared.broker, name, { pipeline: { flaw }, settleMs: 1500 });
  expect(outcome(drilled), summary(drilled)).toBe(`fail ${offence}`);
  const cwd = folderWith();
  const before = await verifyIn(cwd, ['--out', dirname(drilled.dir)]);
  expect([before.code, before.run.counts]).toEqual([1, drilled.counts]);

  const after = await verifyIn(cwd, ['--run', drilled.dir, '--repair', '--url', (await shared.vhost()).url]);
  expect(after.run).toMatchObject({
    verdict: 'pass',
    counts: { applied: drilled.accepted },
    repair: { count: drilled.counts[offence] },
  });
});
