import { expect, test } from 'vitest';
import { useBroker } from '../support/broker.js';
import { drill, outcome, summary } from '../support/drill.js';

const shared = useBroker();

// The table is the default, which `chaos all` covers.
test.each([
  ['business-key', 'lost-acks', 'pass'],
  ['business-key', 'kill-consumer', 'pass'],
  ['business-key', 'lose-dedup-store', 'pass'],
  ['redis', 'lost-acks', 'pass'],
  ['redis', 'kill-consumer', 'fail lost'],
  ['redis', 'lose-dedup-store', 'fail duplicated'],
] as const)('dedup by %s in %s: %s', async (dedup, name, expected) => {
  const run = await drill(shared.broker, name, { pipeline: { dedup }, settleMs: 2500 });
  expect(outcome(run), summary(run)).toBe(expected);
});
