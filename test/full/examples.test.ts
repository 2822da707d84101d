import { describe, expect, test } from 'vitest';
import { useBroker } from '../support/broker.js';
import { drill, outcome, summary } from '../support/drill.js';
import { useExample } from '../support/examples.js';

/** For each example: a drill, the naive form, its class, the finding that must lead, and the correct form. */
const TWINS = {
  'node-connection-manager': [
    ['closed-channel', 'consumer-naive', 'stalled', 'consumer-gone', 'consumer'],
    ['lost-deliveries', 'consumer-naive', 'stalled', 'ack-of-unknown-tag', 'consumer'],
    ['reordered-confirms', 'producer-naive', 'stalled', 'unconfirmed-not-resent', 'producer'],
  ],
  'python-pika': [['unroutable', 'naive', 'lost', 'returned-not-resent', 'relcheck']],
  'java-mariadb': [['kill-consumer', 'naive', 'lost', 'dedup-before-effect', 'relcheck']],
};

const shared = useBroker();

describe.each(Object.keys(TWINS) as (keyof typeof TWINS)[])('%s', (name) => {
  const example = useExample(name);

  describe.each(TWINS[name])('%s', (scenario, naive, expected, finding, correct) => {
    test(`catches ${naive}.yaml as ${expected}, by ${finding}`, async () => {
      const run = await drill(shared.broker, scenario, { app: example.app(naive), settleMs: 4000 });
      expect([outcome(run), run.findings[0]?.code], summary(run)).toEqual([`fail ${expected}`, finding]);
    });

    test(`has nothing against ${correct}.yaml`, async () => {
      const run = await drill(shared.broker, scenario, { app: example.app(correct) });
      expect([outcome(run), run.findings], summary(run)).toEqual(['pass', []]);
    });
  });
});
