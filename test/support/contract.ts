import { expect, test } from 'vitest';
import type { Broker } from '../../src/broker/broker.js';
import { FAULTS } from '../../src/faults/all.js';
import { readHistory } from '../../src/history/reader.js';
import { appFile, consumer, ledger } from './apps.js';
import { drill, summary } from './drill.js';

/** What must have happened first, for a fault to have anything to act on. */
const PRELUDES: Record<string, string> = { redrive: '{ fault: poison, at: { deliver: 1 }, for: 3s },' };

/** For a fault that the built-in pipeline gives nothing to act on. */
const APPS: Record<string, object> = {
  resend: {
    feed: { exchange: 'orders' },
    id: 'json:id',
    processes: { points: consumer() },
    ledgers: { applied: ledger('applied') },
  },
};

/** What every fault must do. */
export function testContract(shared: { broker: Broker }, name: string) {
  const { forMs, on } = FAULTS.find((fault) => fault.name === name)!;
  const options = (messages: number) => ({ messages, app: APPS[name] && appFile(APPS[name]) });
  const scenario = (at: string) => `
    faults: [${PRELUDES[name] ?? ''} { fault: ${name}, at: ${at}${forMs ? ', for: 400ms' : ''} }]
    allow: [parked]
    env: { PIPELINE_DEAD_LETTERS: leave }`;

  test(`${name} fires, reports what it hit, and heals`, async () => {
    const run = await drill(
      shared.broker,
      scenario(name in PRELUDES ? 'healed' : `{ ${on?.[0] ?? 'publish'}: 10% }`),
      options(200),
    );
    expect(run.verdict, summary(run)).toBe('pass');
    expect(run.faults.at(-1)).toMatchObject({
      fault: name,
      fired: 1,
      hit: expect.toSatisfy((hit) => hit > 0),
      recoveryMs: expect.any(Number),
    });
    const { notes, ending } = readHistory(run.dir);
    expect(ending.reason).toBe('settled');
    expect(notes.filter(({ type }) => type === 'heal')).toHaveLength(run.faults.length);
  });

  test(`${name} leaves the run inconclusive if it never fires`, async () => {
    const run = await drill(shared.broker, `faults: [{ fault: ${name}, at: { publish: 999 } }]`, options(20));
    expect(run, summary(run)).toMatchObject({
      verdict: 'inconclusive',
      faults: [{ fired: 0, hit: 0 }],
      counts: { applied: 20 },
    });
  });
}
