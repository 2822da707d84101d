import { expect, test } from 'vitest';
import { appFile, consumer, producer } from '../support/apps.js';
import { useBroker } from '../support/broker.js';
import { drill, outcome, summary } from '../support/drill.js';

const shared = useBroker();

test('a poisoned message stays poisoned while a consumer takes its time to stop', async () => {
  const NODE_OPTIONS = "--import=data:text/javascript,process.on('SIGTERM',Boolean)";
  const app = appFile({ processes: { points: consumer({ REQUEUE: 'yes', NODE_OPTIONS }), shop: producer() } });
  const run = await drill(shared.broker, 'poison', { app });
  expect([outcome(run), run.findings[0]?.code], summary(run)).toEqual(['fail stalled', 'requeue-loop']);
});

test.each([
  ['memory', 'fail duplicated'],
  ['yes', 'pass'],
])('kill-before-ack tells whether a dedup record lasts (%s)', async (DEDUP, expected) => {
  const app = appFile({ processes: { points: consumer({ DEDUP }), shop: producer() } });
  const run = await drill(shared.broker, 'kill-before-ack', { app });
  expect(outcome(run), summary(run)).toBe(expected);
});

test('a selector that finds no id is the only reason given', async () => {
  const run = await drill(shared.broker, 'lost-acks', { app: appFile({ id: 'header:missing' }) });
  expect(run.reasons).toEqual([expect.stringContaining('the ids do not match')]);
});

test('a publisher with transactions has no confirms to reorder', async () => {
  const app = appFile({ processes: { points: consumer(), shop: producer({ TRANSACTIONS: 'yes' }) } });
  const run = await drill(shared.broker, 'reordered-confirms', { app, skippable: true });
  expect([run.verdict, ...run.reasons], summary(run)).toEqual(['skipped', expect.stringContaining('in transactions')]);
});
