import { expect, test } from 'vitest';
import { judge } from '../../src/check/judge.js';
import type { Lane } from '../../src/model/events.js';
import { binding, CONSUME_LANE, historyOf, PUBLISH_LANE, queue, type Sketch } from '../support/history.js';

const WHOLE = 'publish confirm deliver ack';
const both = { accepted: ['a', 'b'], applied: ['a', 'b'] };
const onlyA = { ...both, applied: ['a'] };
const origin = { process: 'points', connection: 2, channel: 1, atMs: 50 };
const strike = { type: 'strike', strike: 0, fault: 0, text: '', atMs: 0 } as const;
const { topology } = historyOf({ wire: {}, held: both }).ending;

/** points passes each message on, on lane 2, and mail takes it on lane 3. */
const stages = (output: Partial<Lane> = {}) => ({
  lanes: [
    PUBLISH_LANE,
    CONSUME_LANE,
    { ...PUBLISH_LANE, process: 'points', connection: 2, channel: 2, exchange: 'awards', ...output } as Lane,
    { ...CONSUME_LANE, process: 'mail', connection: 3, queue: 'mail' },
  ],
  ending: {
    topology: {
      ...topology,
      queues: [...topology.queues, queue('mail', { 'dead-letter-exchange': 'dlx' })],
      bindings: [...topology.bindings, binding('awards', 'mail')],
    },
  },
});
const PASSED_ON = 'publish confirm deliver publish@2 confirm@2 ack deliver@3 ack@3';
const ACKED_FIRST = 'publish confirm deliver ack publish@2 confirm@2 deliver@3 ack@3';

const codesOf = (sketch: Sketch) => judge(historyOf(sketch)).findings.map(({ code }) => code);

test.each<[string, Partial<Sketch> & Pick<Sketch, 'wire'>]>([
  [
    'one process sends its own message again after it has consumed it',
    {
      lanes: [{ ...PUBLISH_LANE, process: 'points' }, CONSUME_LANE],
      wire: { a: WHOLE, b: 'publish deliver ack publish confirm deliver ack' },
    },
  ],
  [
    'one copy is acked while the publish for another awaits its confirm',
    { ...stages(), wire: { a: PASSED_ON, b: 'publish confirm deliver redeliver publish@2 ack confirm@2 ack' } },
  ],
  [
    'the output waits in an outbox',
    {
      ...stages(),
      lanes: stages().lanes.with(0, { ...PUBLISH_LANE, process: '(feed)' }),
      wire: { a: ACKED_FIRST, b: ACKED_FIRST },
      held: { ...both, pending: [] },
    },
  ],
  [
    "a framework's own events go to no lasting queue",
    { ...stages({ exchange: 'events', safety: 'none' }), wire: { a: WHOLE, b: WHOLE, x: 'publish@2', y: 'publish@2' } },
  ],
])('nothing is found where %s', (_, sketch) => {
  expect(codesOf({ held: both, ...sketch })).toEqual([]);
});

test('an early ack shows in the counts, where outputs have ids of their own', () => {
  const wire = { a: WHOLE, b: WHOLE, x: 'publish@2 confirm@2', y: 'publish@2 confirm@2' };
  expect(codesOf({ ...stages(), wire, held: both })).toEqual(['ack-before-confirm']);
});

test.each<[string, string, string, Partial<Lane>?]>([
  ['returned-not-resent', PASSED_ON, 'publish confirm deliver publish@2 return@2 confirm@2 ack'],
  ['no-mandatory', PASSED_ON, 'publish confirm deliver publish@2 confirm@2 ack', { mandatory: false }],
  ['ack-before-confirm', ACKED_FIRST, 'publish confirm deliver ack'],
  ['ack-without-effect', PASSED_ON, PASSED_ON],
])('%s explains a loss past the first stage', (code, a, b, output) => {
  const plan = { faults: [{ fault: 'unroutable', when: 'publish 1', optional: false }] };
  const { findings } = judge(historyOf({ ...stages(output), plan, wire: { a: `hit ${a}`, b }, held: onlyA }));
  expect(findings[0]).toMatchObject({ code, explains: 1 });
});

test('a lost redelivery was skipped if the consumer went on, and acked early if it was cut off', () => {
  const notes: Sketch['notes'] = [strike, { type: 'disconnect', cause: 'killed', ...origin }];
  const b = 'publish confirm deliver redeliver ack';
  expect(codesOf({ wire: { b, a: WHOLE }, held: onlyA, notes })).toEqual(['dedup-before-effect']);
  expect(codesOf({ wire: { a: WHOLE, b }, held: onlyA })).toEqual(['dedup-before-effect']);
  expect(codesOf({ wire: { a: WHOLE, b }, held: onlyA, notes })).toEqual(['ack-without-effect']);
});

test('a consumer that keeps crashing on one message is in a loop, which holds up the rest', () => {
  const { findings } = judge(
    historyOf({
      wire: { a: `publish confirm deliver${' redeliver'.repeat(5)}`, b: 'publish confirm' },
      held: { ...both, applied: [], 'queue:work': ['a', 'b'] },
      ending: { reason: 'no-progress' },
      notes: [
        strike,
        { type: 'consumer-start', queue: 'work', ...origin },
        { type: 'consumer-end', queue: 'work', cause: 'its connection ended', ...origin },
      ],
    }),
  );
  expect(findings).toMatchObject([{ code: 'requeue-loop', explains: 2 }]);
});

test.each([
  ['cut', 'no-confirms'],
  ['kill-process', 'never-published'],
])('with no confirms, an id that the wire never showed after %s is down to %s', (fault, code) => {
  const notes: Sketch['notes'] = [strike, { type: 'disconnect', cause: 'reset', ...origin, process: 'shop' }];
  const lanes = [{ ...PUBLISH_LANE, safety: 'none' }, CONSUME_LANE] as Lane[];
  const plan = { faults: [{ fault, when: 'publish 1', optional: false }] };
  expect(codesOf({ lanes, notes, plan, wire: { a: 'publish hit deliver ack' }, held: onlyA })[0]).toBe(code);
});

test.each([
  ['points', 'auto-ack'],
  ['shop', 'no-confirms'],
])('with neither confirms nor acks, a cut of %s is down to %s', (process, code) => {
  const notes: Sketch['notes'] = [strike, { type: 'disconnect', cause: 'cut reset it', ...origin, process }];
  if (process === 'points') notes.push({ type: 'consumer-end', queue: 'work', cause: '', ...origin });
  const lanes = [
    { ...PUBLISH_LANE, safety: 'none' },
    { ...CONSUME_LANE, autoAck: true },
  ] as Lane[];
  expect(codesOf({ lanes, notes, wire: { a: 'publish deliver', b: 'publish hit' }, held: onlyA })[0]).toBe(code);
});

test('a relay that acks first is blamed even where it lost more than it passed on', () => {
  const wire = { a: ACKED_FIRST, b: WHOLE, c: WHOLE };
  const held = { accepted: ['a', 'b', 'c'], applied: ['a'] };
  expect(codesOf({ ...stages(), wire, held })).toEqual(['ack-before-confirm']);
});

/** points on lane 1 and mail on lane 2 each get a copy. */
const fanOut = (mail: Partial<Lane>, points: Partial<Lane> = {}) => ({
  lanes: [
    PUBLISH_LANE,
    { ...CONSUME_LANE, ...points },
    { ...CONSUME_LANE, process: 'mail', connection: 3, ...mail },
  ] as Lane[],
  ending: stages().ending,
  held: { accepted: ['a', 'b'], 'applied:points': ['a', 'b'], 'applied:mail': ['a'] },
});

test("what a service missed while its own queue was gone is not put down to another service's ack", () => {
  const wire = { a: `${WHOLE} deliver@2 ack@2`, b: WHOLE };
  const { findings } = judge(historyOf({ ...fanOut({ queue: 'amq.gen-1' }), wire }));
  expect(findings).toMatchObject([{ code: 'transient-queue', process: 'mail', explains: 1 }]);
});

test("one service's auto-ack does not explain what another lost", () => {
  const copies = 'publish confirm deliver deliver@2 ack@2';
  const { findings } = judge(
    historyOf({ ...fanOut({ queue: 'mail' }, { autoAck: true }), wire: { a: copies, b: copies } }),
  );
  expect(findings).toMatchObject([
    { code: 'ack-without-effect', process: 'mail', explains: 1 },
    { code: 'auto-ack', process: 'points', explains: 0 },
  ]);
});

test('a poisoned message that is acked after its last retry was dropped, and not taken for a duplicate', () => {
  const plan = { faults: [{ fault: 'poison', when: 'deliver 1', optional: false, poisons: true }] };
  const b = 'publish confirm hit deliver requeue redeliver ack';
  expect(codesOf({ plan, wire: { b, a: WHOLE }, held: onlyA })).toEqual(['ack-without-effect']);
});
