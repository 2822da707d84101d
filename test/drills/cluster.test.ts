import { describe, expect, test } from 'vitest';
import { appFile, consumer, producer } from '../support/apps.js';
import { useBroker } from '../support/broker.js';
import { testContract } from '../support/contract.js';
import { drill, outcome, summary } from '../support/drill.js';

describe('three nodes of 4.2', () => {
  const shared = useBroker({ nodes: 3 });

  test.each(['kill-leader', 'rolling-restart', 'partition', 'partition-client-side', 'lose-majority'])(
    '%s passes with quorum queues, and says how long confirms stopped',
    async (name) => {
      const run = await drill(shared.broker, name, { nodes: 3 });
      expect([outcome(run), run.findings], summary(run)).toEqual(['pass', []]);
      expect(summary(run)).toMatch(/no confirms for \d/);
    },
  );

  test('kill-leader catches transient messages in a classic queue', async () => {
    const run = await drill(shared.broker, 'kill-leader', {
      nodes: 3,
      pipeline: { flaw: 'transient' },
      settleMs: 2500,
    });
    expect(outcome(run), summary(run)).toBe('fail lost');
  });

  testContract(shared, 'partition');
});

describe('three nodes of 3.10.8', () => {
  const shared = useBroker({ nodes: 3, rabbitmq: '3.10.8' });
  const MIRROR = { name: 'ha', pattern: '^work$', definition: { 'ha-mode': 'all', 'ha-sync-mode': 'automatic' } };

  test('partition passes, and leaves a cluster that is whole enough to make a vhost on every node', async () => {
    const run = await drill(shared.broker, 'partition', { nodes: 3 });
    expect(outcome(run), summary(run)).toBe('pass');
    expect((await shared.vhost()).workspace.endpoints).toHaveLength(3);
  });

  // On 3.10 a classic queue whose node is down is unroutable, so a publisher that ignores returns is told all is well.
  test.each([
    ['fail lost', []],
    ['pass', [MIRROR]],
  ])('a classic queue whose node is killed gives "%s" with the policies %j', async (expected, policies) => {
    const app = appFile(
      { broker: { definitions: 'd.json' }, processes: { points: consumer(), shop: producer({ IGNORE_RETURNS: 1 }) } },
      { 'd.json': JSON.stringify({ exchanges: [{ name: 'orders', type: 'fanout' }], policies }) },
    );
    const run = await drill(shared.broker, 'faults: [{ fault: kill-broker, at: { publish: 10 }, for: 3s }]', {
      app,
      nodes: 3,
      messages: 400,
    });
    expect(outcome(run), summary(run)).toBe(expected);
  });
});
