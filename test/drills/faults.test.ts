import { describe, expect, test } from 'vitest';
import { FAULTS } from '../../src/faults/all.js';
import { useBroker } from '../support/broker.js';
import { testContract } from '../support/contract.js';
import { drill, summary } from '../support/drill.js';

const shared = useBroker();

/** These need a broker of another kind, and have the same contract tested in cluster.test.ts and full/power-loss.test.ts. */
const ELSEWHERE = ['partition', 'power-loss'];

for (const { name } of FAULTS) if (!ELSEWHERE.includes(name)) testContract(shared, name);

describe('triggers', () => {
  const faultsOf = async (scenario: string) => {
    const run = await drill(shared.broker, scenario, { messages: 200 });
    expect(run.verdict, summary(run)).toBe('pass');
    return run.faults;
  };

  test('times and every count ids', async () => {
    expect(await faultsOf('faults: [{ fault: nack, at: { publish: 10 }, times: 4, every: 20% }]')).toMatchObject([
      { fired: 4, hit: 4 },
    ]);
  });

  test('a time, and a duration between firings', async () => {
    expect(await faultsOf('spread: 3s\nfaults: [{ fault: nack, at: 10ms, times: 2, every: 10ms }]')).toMatchObject([
      { fired: 2 },
    ]);
  });

  test('recovery and healed follow the fault before', async () => {
    const scenario =
      'faults: [{ fault: lose-ack }, { fault: cut, at: recovery, process: points }, { fault: lose-ack, at: healed }]';
    expect(await faultsOf(scenario)).toMatchObject([{ fired: 1 }, { fired: 1 }, { fired: 1 }]);
  });

  test('a trigger on a cumulative confirm lands on the one message', async () => {
    const run = await drill(shared.broker, 'faults: [{ fault: reorder-confirms, at: { confirm: 77 } }]', {
      messages: 200,
    });
    expect(run, summary(run)).toMatchObject({ verdict: 'pass', faults: [{ hit: 1 }] });
  });

  test('a limit on recovery fails a run that is otherwise whole', async () => {
    const run = await drill(shared.broker, 'faults: [{ fault: lose-ack }]\nlimits: { recovery: 1ms }', {
      messages: 200,
    });
    expect(run, summary(run)).toMatchObject({
      verdict: 'fail',
      counts: { applied: 200 },
      reasons: [expect.stringMatching(/^recovery .* \(limit 1ms\)/)],
    });
  });
});

test.each(['nack', 'unroutable'])('%s under latency keeps publishes in order, and drops none', async (fault) => {
  const scenario = `faults: [{ fault: latency, at: { publish: 10% }, for: 400ms }, { fault: ${fault}, at: { publish: 10% } }]`;
  const run = await drill(shared.broker, scenario, { messages: 200 });
  expect(run, summary(run)).toMatchObject({ verdict: 'pass', faults: [{ fired: 1 }, { hit: 1 }] });
});
