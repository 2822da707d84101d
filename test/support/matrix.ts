import { expect, test } from 'vitest';
import type { Broker } from '../../src/broker/broker.js';
import { drill, outcome, summary } from './drill.js';

/** Each drill, a flaw that it must catch, the class, and the finding that must lead. Of two true causes, the one with more ids leads. */
export const MATRIX = [
  ['kill-broker', 'transient', 'lost', 'transient-messages'],
  ['restart-broker', 'transient', 'lost', 'transient-messages'],
  ['unroutable', 'ignore-returns', 'lost', 'returned-not-resent'],
  ['lost-acks', 'no-dedup', 'duplicated', 'no-dedup'],
  ['lost-publishes', 'no-confirms', 'lost', 'no-confirms'],
  ['lost-deliveries', 'auto-ack', 'lost', 'auto-ack'],
  ['nacks', 'ignore-nacks', 'lost', 'nacked-not-resent'],
  ['reordered-confirms', 'assume-ordered-confirms', 'lost', 'nacked-not-resent'],
  ['slow-confirms', 'new-id-on-retry', 'duplicated', 'no-dedup'],
  ['missing-exchange', 'no-reopen', 'stalled', 'channel-not-reopened'],
  ['closed-channel', 'no-reopen', 'stalled', 'consumer-gone'],
  ['kill-producer', 'dual-write', 'lost', 'never-published|unconfirmed-not-resent'],
  ['kill-producer', 'publish-before-commit', 'unexpected', 'published-not-committed'],
  ['kill-producer', 'no-sweep', 'stalled', 'unconfirmed-not-resent'],
  ['kill-before-ack', 'no-dedup', 'duplicated', 'no-dedup'],
  ['kill-consumer', 'auto-ack', 'lost', 'auto-ack'],
  ['kill-consumer', 'dedup-before-effect', 'lost', 'dedup-before-effect'],
  ['kill-consumer', 'dedup-after-effect', 'duplicated', 'no-dedup'],
  ['graceful-shutdown', 'auto-ack', 'lost', 'auto-ack'],
  ['cancel-consumer', 'no-resubscribe', 'stalled', 'consumer-gone'],
  ['blackhole', 'no-heartbeat', 'stalled', 'no-heartbeat'],
  ['poison', 'no-dlx', 'lost', 'no-dlx'],
  ['overflow', 'drop-head', 'lost', 'no-dlx'],
  ['expiry', 'ttl-no-dlx', 'lost', 'no-dlx'],
  ['dead-letter-outage', 'at-most-once-dlx', 'lost', 'at-most-once-dlx'],
  ['downstream-outage', 'dedup-before-effect', 'lost', 'dedup-before-effect'],
];

export function testFlaws(shared: { broker: Broker }, rows = MATRIX) {
  test.each(rows)('%s catches %s as %s', async (name, flaw, expected, finding) => {
    const run = await drill(shared.broker, name, { pipeline: { flaw }, settleMs: 2500 });
    expect(outcome(run), summary(run)).toBe(`fail ${expected}`);
    expect(run.findings[0]?.code, summary(run)).toMatch(new RegExp(`^(${finding})$`));
    expect(run.story?.classes[0]?.class).toBe(expected);
  });
}
