import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verify } from '../../src/verify/verify.js';
import { cli } from '../support/cli.js';
import { changingLedgers, fileLedgers } from './ledgers.js';

const verifyIn = async (folder: string) => (await verify({ app: join(folder, 'relcheck.yaml'), graceMs: 0 })).runs[0]!;
/** Each letter is an id, and each word what one reading finds. */
const states = (text: string) => text.split(' ').map((word) => (word === '!' ? 'broken' : [...word.replace('-', '')]));

test.each([
  ['an id that arrives within the grace', { accepted: 'ab', applied: 'a ab' }, 'pass', 2],
  ['an id that is applied before it is read as accepted', { accepted: 'a ab', applied: 'ab' }, 'pass', 2],
  ['new ids at every reading', { accepted: 'ab abc abcd', applied: 'a ab abc' }, 'pass', 2],
  ['an id on its way from the outbox', { accepted: 'ab', pending: 'b -', applied: 'a a ab' }, 'pass', 3],
  ['a backlog that drains', { accepted: 'abcd', applied: 'a ab abc abcd' }, 'pass', 4],
  [
    'a backlog that is still draining',
    { accepted: 'abcde', applied: 'a ab abc abcd' },
    'inconclusive: 1 id not placed: still',
    4,
  ],
  [
    'an outbox that is still draining',
    { accepted: 'abcde', pending: 'bcde cde de e', applied: 'a ab abc abcd' },
    'inconclusive',
    4,
  ],
  ['an id that stays away', { accepted: 'ab', applied: 'a' }, 'fail: 1 lost', 2],
  ['an id that stays away while another arrives', { accepted: 'abc', applied: 'a ac' }, 'fail: 1 lost', 3],
  ['an id that leaves the outbox for nowhere', { accepted: 'ab', pending: 'b -', applied: 'a' }, 'fail: 1 lost', 3],
  ['an id that arrives twice', { accepted: 'ab', applied: 'a abb' }, 'fail: 1 duplicated', 3],
  [
    'an accepted ledger that is rotated',
    { accepted: 'ab c', applied: 'a' },
    'inconclusive: 1 id not placed: 1 left',
    2,
  ],
  [
    'an applied ledger that is rotated',
    { accepted: 'ab', applied: 'a -' },
    'inconclusive: 1 id not placed: the applied',
    3,
  ],
  ['an accepted ledger that breaks', { accepted: 'ab !', applied: 'a' }, 'inconclusive: the accepted ledger cannot', 2],
  ['an applied ledger that breaks', { accepted: 'ab', applied: 'a !' }, 'inconclusive: the applied ledger cannot', 3],
])('%s', async (_, ledgers, expected, readings) => {
  const folder = changingLedgers(
    Object.fromEntries(Object.entries(ledgers).map(([place, text]) => [place, states(text)])),
  );
  const { verdict, reasons } = await verifyIn(folder);
  expect(`${verdict}: ${reasons.join('; ')}`.slice(0, expected.length)).toBe(expected);
  expect(readFileSync(join(folder, 'applied.reads')).length).toBe(readings);
});

test('the second reading waits for --grace', async () => {
  const cwd = changingLedgers({ accepted: states('ab'), applied: states('a ab') });
  const { code, stderr, json } = await cli(['verify', '--json', '--grace', '500ms'], { cwd });
  expect([code, stderr]).toEqual([0, expect.stringContaining('1 id in doubt: reading again in 500ms')]);
  expect(json.runs[0].durationMs).toBeGreaterThan(490); // A slow machine only adds to it.
});

test('on an app that moves between any two reads, it finds what is lost and nothing else', async () => {
  // A reading takes a tick for each of its three ledgers, and the grace is longer than any one step of an order.
  const TICKS = [0, 10, 20, 30];
  const order = fc.record({
    placedAt: fc.integer({ min: -12, max: 25 }),
    steps: fc.tuple(fc.nat(9), fc.nat(9)),
    isLost: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(order, { maxLength: 8 }), async (drawn) => {
    const orders = [{ placedAt: -9, steps: [0, 0], isLost: false }, ...drawn].map(({ placedAt, steps, isLost }, n) => {
      const sentAt = placedAt + steps[0]!;
      return { id: `o${n}`, placedAt, sentAt, appliedAt: isLost ? Infinity : sentAt + steps[1]! };
    });
    const ledger = (offset: number, has: (each: (typeof orders)[number], now: number) => boolean) =>
      TICKS.map((tick) => orders.filter((each) => has(each, tick + offset)).map(({ id }) => id));
    const run = await verifyIn(
      changingLedgers({
        accepted: ledger(0, ({ placedAt }, now) => placedAt <= now),
        pending: ledger(1, ({ placedAt, sentAt }, now) => placedAt <= now && now < sentAt),
        applied: ledger(2, ({ appliedAt }, now) => appliedAt <= now),
      }),
    );
    const lost = orders.filter(({ appliedAt }) => appliedAt === Infinity);
    const due = lost.filter(({ placedAt }) => placedAt <= 0).map(({ id }) => id);
    expect(lost.map(({ id }) => id)).toEqual(expect.arrayContaining(run.ids.lost));
    expect(run.ids.lost).toEqual(expect.arrayContaining(due));
    expect([run.verdict, run.counts.stalled, run.counts.unexpected]).toEqual([run.counts.lost ? 'fail' : 'pass', 0, 0]);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('on ledgers at rest, it agrees with counting', async () => {
  const id = fc.oneof(
    fc.stringMatching(/^[ab]{1,9}$/),
    fc.string({ unit: 'grapheme', minLength: 1 }).map((text) => `<${text}>`),
  );
  const rows = fc.uniqueArray(fc.record({ id, isAccepted: fc.boolean(), effects: fc.nat(2) }), {
    selector: (row) => row.id,
    size: 'medium',
  });
  const property = fc.asyncProperty(rows, async (drawn) => {
    const all = [{ id: 'sound', isAccepted: true, effects: 1 }, ...drawn];
    const idsOf = (has: (row: (typeof all)[number]) => boolean) => all.filter(has).map((row) => row.id);
    const applied = all.flatMap((row) => Array<string>(row.effects).fill(row.id));
    const run = await verifyIn(fileLedgers({ accepted: idsOf((row) => row.isAccepted), applied }));
    const expected = {
      lost: idsOf((row) => row.isAccepted && row.effects === 0),
      duplicated: idsOf((row) => row.isAccepted && row.effects > 1),
      unexpected: idsOf((row) => !row.isAccepted && row.effects > 0),
    };
    expect(run.ids).toEqual({ ...expected, stalled: [], parked: [] });
    expect(run.verdict).toBe(Object.values(expected).flat().length > 0 ? 'fail' : 'pass');
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
