import { expect, test } from 'vitest';
import { judge } from '../../src/check/judge.js';
import { reportOf } from '../../src/model/result.js';
import { binding, CONSUME_LANE, historyOf, PUBLISH_LANE, queue, type Sketch } from '../support/history.js';

const WHOLE = 'publish confirm deliver ack';
const wire = { a: `hit ${WHOLE}`, b: WHOLE };
const undelivered = { ...wire, b: 'publish confirm' };
const both = { accepted: ['a', 'b'], applied: ['a', 'b'] };
const onlyA = { ...both, applied: ['a'] };
const stuck = { reason: 'no-progress', detail: 'no progress' } as const;
const late = { reason: 'timeout', detail: 'out of time' } as const;
const cut = { fault: 'cut', when: 'publish 1', optional: false };
const { topology } = historyOf({ wire, held: both }).ending;
const withAudit = {
  topology: {
    ...topology,
    queues: [...topology.queues, queue('audit')],
    bindings: [...topology.bindings, binding('orders', 'audit')],
  },
};

test('a whole result', () => {
  expect(
    judge(
      historyOf({
        wire: { a: 'publish confirm deliver hit redeliver ack', b: WHOLE },
        held: { ...both, applied: ['a', 'a', 'b'] },
      }),
    ),
  ).toEqual({
    scenario: 'sketch',
    app: 'app.yaml',
    verdict: 'fail',
    reasons: ['1 duplicated'],
    seed: 7,
    dir: 'run',
    broker: { version: '4.2.5', nodes: 1 },
    accepted: 2,
    counts: { applied: 1, parked: 0, duplicated: 1, stalled: 0, lost: 0, unexpected: 0 },
    ids: { parked: [], duplicated: ['a'], stalled: [], lost: [], unexpected: [] },
    unplaced: 0,
    faults: [{ fault: 'cut', fired: 1, hit: 1, recoveryMs: 1, confirmGapMs: 2 }],
    findings: [
      {
        code: 'no-dedup',
        process: 'points',
        explains: 1,
        message: expect.stringContaining('applied a message again'),
        fix: expect.stringContaining('same transaction'),
      },
    ],
    checks: [
      { name: 'traffic', status: 'pass', text: '2 accepted' },
      { name: 'fault', status: 'pass', text: 'cut fired once and hit 1 message, recovery 1ms' },
      { name: 'lost', status: 'pass', text: '0 lost' },
      { name: 'duplicated', status: 'fail', text: '1 duplicated' },
      { name: 'unexpected', status: 'pass', text: '0 unexpected' },
      { name: 'stalled', status: 'pass', text: '0 stalled' },
      { name: 'parked', status: 'pass', text: '0 parked' },
    ],
    caveats: [],
    restarts: {},
    windowMs: { p50: 3, p99: 5, max: 5 },
    durationMs: 1000,
    replay: 'replay',
    story: {
      id: 'a',
      classes: [{ service: '', class: 'duplicated' }],
      steps: [
        { atMs: 1, from: 'shop', to: 'broker', text: 'publish to orders / k' },
        { atMs: 2, from: 'broker', to: 'shop', text: 'confirm' },
        { atMs: 3, from: 'broker', to: 'points', text: 'deliver from work' },
        { atMs: 4, from: 'fault', text: 'cut reset it' },
        { atMs: 5, from: 'broker', to: 'points', text: 'redeliver from work' },
        { atMs: 6, from: 'points', to: 'broker', text: 'ack' },
      ],
      ending: 'accepted, applied twice',
    },
  });
});

const matcherOf = (reason: string | RegExp) => (typeof reason === 'string' ? reason : expect.stringMatching(reason));

test.each<[string, Sketch, string, ...(string | RegExp)[]]>([
  ['all applied', { wire, held: both }, 'pass'],
  ['accepted and nowhere', { wire: undelivered, held: onlyA, ending: stuck }, 'fail', '1 lost'],
  [
    'applied and never accepted',
    { wire: { ...wire, c: WHOLE }, held: { ...both, applied: ['a', 'b', 'c'] } },
    'fail',
    '1 unexpected',
  ],
  ['in the outbox', { wire, held: { ...both, pending: ['b'] }, ending: stuck }, 'fail', '1 stalled'],
  [
    'in the work queue',
    { wire: undelivered, held: { ...onlyA, 'queue:work': ['b'] }, ending: stuck },
    'fail',
    '1 stalled',
  ],
  ['dead-lettered', { wire, held: { ...onlyA, 'queue:dead': ['b'] } }, 'fail', '1 parked'],
  [
    'dead-lettered, and allowed',
    { wire, held: { ...onlyA, 'queue:dead': ['b'] }, plan: { allow: ['parked'] } },
    'pass',
  ],
  [
    'poisoned and parked',
    { wire, held: { ...both, applied: ['b'], parked: ['a'] }, plan: { faults: [{ ...cut, poisons: true }] } },
    'pass',
  ],
  [
    'a bystander parked beside the poison',
    { wire, held: { ...onlyA, parked: ['b'] }, plan: { faults: [{ ...cut, poisons: true }] } },
    'fail',
    '1 parked',
  ],
  [
    'lost, with a copy in an audit queue',
    { wire, held: { ...onlyA, 'queue:audit': ['a', 'b'] }, ending: withAudit },
    'fail',
    '1 lost',
  ],
  ['within a limit', { wire, held: onlyA, plan: { limits: { lost: 1 } } }, 'pass'],
  [
    'a limit outranks allow',
    { wire, held: onlyA, plan: { allow: ['lost'], limits: { lost: 0 } } },
    'fail',
    '1 lost (limit 0)',
  ],
  ['over the window', { wire, held: both, plan: { limits: { window: 2 } } }, 'fail', 'window 3ms (limit 2ms)'],
  ['over the recovery', { wire, held: both, plan: { limits: { recovery: 1 } } }, 'fail', 'recovery 2ms (limit 1ms)'],

  ['no traffic', { wire: {}, held: { ...both, applied: [] } }, 'inconclusive', /no message crossed the proxy/],
  [
    'a fault that hit nothing',
    { wire: { a: WHOLE, b: WHOLE }, held: both },
    'inconclusive',
    'cut fired and hit nothing',
  ],
  [
    'a fault that never fired',
    { wire: { a: WHOLE, b: WHOLE }, held: both, notes: [] },
    'inconclusive',
    /cut never fired/,
  ],
  [
    'only optional faults, and none hit',
    { wire: { a: WHOLE, b: WHOLE }, held: both, notes: [], plan: { faults: [{ ...cut, optional: true }] } },
    'inconclusive',
    /never fired/,
  ],
  [
    'an optional fault beside one that hit',
    { wire, held: both, plan: { faults: [cut, { ...cut, optional: true }] } },
    'pass',
  ],
  [
    'a loss outranks a fault that never fired',
    { wire: { a: WHOLE, b: WHOLE }, held: onlyA, notes: [] },
    'fail',
    '1 lost',
  ],
  [
    'too few accepted',
    { wire, held: both, plan: { messages: 3 } },
    'inconclusive',
    'only 2 of 3 messages were accepted',
  ],
  [
    'accepted twice',
    { wire, held: { accepted: ['a', 'a', 'b'], applied: ['a', 'a', 'b'] } },
    'inconclusive',
    /accepted more than once/,
    '1 duplicated (not proven)',
  ],
  [
    'an unreadable applied ledger',
    { wire, held: { ...both, applied: { error: 'gone' } } },
    'inconclusive',
    'the applied ledger cannot be read: gone',
    '2 ids not found',
  ],
  [
    'an unreadable accepted ledger',
    { wire, held: { ...both, accepted: { error: 'gone' } } },
    'inconclusive',
    /accepted ledger cannot be read/,
  ],
  [
    'an unreadable outbox',
    { wire, held: { ...both, pending: { error: 'gone' } } },
    'inconclusive',
    /pending ledger cannot be read/,
  ],
  [
    'ids that are not those of the wire',
    { wire, held: { accepted: ['1', '2'], applied: ['1'] }, ending: { betterSelector: 'json:id' } },
    'inconclusive',
    /has "1", and the wire has "a" at property:messageId. Set id: json:id/,
  ],
  [
    'an applied ledger of other ids',
    { wire, held: { ...both, applied: ['1', '2'] } },
    'inconclusive',
    /the applied ledger has "1"/,
  ],
  ['applied around the proxy', { wire: undelivered, held: both }, 'inconclusive', /"b" was applied, and no delivery/],
  [
    'ids of an earlier run',
    { wire, held: { ...both, applied: { reused: [0, 1] } } },
    'inconclusive',
    /held 2 ids of this run before it began/,
  ],
  [
    'missing, beside a message with no id',
    { wire, held: { ...onlyA, 'queue:dead': { unreadable: 1 } } },
    'inconclusive',
    /1 id not found, and dead holds 1 message whose id/,
  ],
  [
    'nothing missing, beside a message with no id',
    { wire, held: { ...both, 'queue:dead': { unreadable: 1 } } },
    'pass',
  ],
  [
    'missing, beside dead letters that are not ours to read',
    { wire, held: { ...onlyA, 'queue:dead': { hidden: 1 } } },
    'inconclusive',
    /may not look at/,
  ],
  [
    'missing, beside a work queue that is not empty',
    { wire, held: { ...onlyA, 'queue:work': { hidden: 1 } }, ending: stuck },
    'fail',
    '1 stalled',
  ],
  [
    'all applied, and the work queue is not empty',
    { wire, held: { ...both, 'queue:work': { hidden: 1 } }, ending: stuck },
    'inconclusive',
    /still holds 1 message/,
  ],
  [
    'a slow run is not a loss',
    { wire: undelivered, held: onlyA, ending: late },
    'inconclusive',
    'out of time',
    '1 id not found',
  ],
  [
    'a slow run is not a stall',
    { wire: undelivered, held: { ...onlyA, 'queue:work': ['b'] }, ending: late },
    'inconclusive',
    'out of time',
    '1 stalled (not proven)',
  ],
  [
    'a duplicate is proven even in a slow run',
    { wire, held: { ...both, applied: ['a', 'a'] }, ending: late },
    'fail',
    '1 duplicated',
  ],
])('%s', (_, sketch, verdict, ...reasons) => {
  const run = judge(historyOf(sketch));
  expect([run.verdict, ...run.reasons]).toEqual([verdict, ...reasons.map(matcherOf)]);
});

test('a drill with nothing to act on is skipped only where skips are asked for, and nothing else is wrong', () => {
  const sketch: Sketch = {
    wire: { a: WHOLE, b: WHOLE },
    held: both,
    notes: [{ type: 'moot', fault: 0, text: 'no confirms', atMs: 0 }],
  };
  const skipped = judge(historyOf({ ...sketch, plan: { skippable: true } }));
  expect(skipped).toMatchObject({ verdict: 'skipped', reasons: ['no confirms'] });
  expect(judge(historyOf(sketch)).verdict).toBe('inconclusive');
  expect(judge(historyOf({ ...sketch, plan: { skippable: true, messages: 3 } })).verdict).toBe('inconclusive');
  expect(reportOf([skipped]).verdict).toBe('inconclusive');
  expect(reportOf([skipped, judge(historyOf({ wire, held: both }))]).verdict).toBe('pass');
  expect(reportOf([judge(historyOf(sketch)), judge(historyOf({ wire, held: onlyA }))]).verdict).toBe('fail');
});

const work = (settings: object, more = {}) => ({
  topology: { ...topology, queues: [{ ...queue('work', settings), ...more }, queue('dead')] },
});
const relaying = [PUBLISH_LANE, CONSUME_LANE, { ...PUBLISH_LANE, process: 'points', connection: 2, channel: 2 }];
const origin = { process: 'points', connection: 2, channel: 1, atMs: 5 };
const strike = { type: 'strike', strike: 0, fault: 0, text: '', atMs: 0 } as const;

test.each<[string[], Partial<Sketch>]>([
  [[], {}],
  [['no-confirms'], { lanes: [{ ...PUBLISH_LANE, safety: 'none' } as any, CONSUME_LANE] }],
  [
    ['publish-before-confirm-select'],
    { lanes: [{ ...PUBLISH_LANE, safety: 'none' } as any, CONSUME_LANE, PUBLISH_LANE] },
  ],
  [['no-mandatory'], { lanes: [{ ...PUBLISH_LANE, mandatory: false } as any, CONSUME_LANE] }],
  [[], { lanes: [{ ...PUBLISH_LANE, persistent: false } as any, CONSUME_LANE] }],
  [
    ['transient-messages'],
    { lanes: [{ ...PUBLISH_LANE, persistent: false } as any, CONSUME_LANE], ending: work({}, { type: 'classic' }) },
  ],
  [['transient-queue'], { ending: work({}, { type: 'classic', durable: false }) }],
  [['auto-ack'], { lanes: [PUBLISH_LANE, { ...CONSUME_LANE, autoAck: true } as any] }],
  [['no-prefetch'], { lanes: [PUBLISH_LANE, { ...CONSUME_LANE, prefetch: 0 } as any] }],
  [['returned-not-resent'], { wire: { ...wire, b: 'publish return confirm' } }],
  [['nacked-not-resent'], { wire: { ...wire, b: 'publish nack' } }],
  [['unconfirmed-not-resent'], { wire: { ...wire, b: 'publish deliver ack' } }],
  [[], { wire: { ...wire, b: `publish return confirm publish nack publish ${WHOLE}` } }],
  [['ack-of-unknown-tag'], { notes: [strike, { type: 'bad-ack', tag: 9, ...origin }] }],
  [['no-heartbeat'], { notes: [strike, { type: 'connect', heartbeat: 0, ...origin }] }],
  [
    ['ack-before-confirm'],
    { lanes: relaying, wire: { ...wire, b: 'publish confirm deliver publish@2 ack confirm@2' } },
  ],
  [[], { lanes: relaying, wire: { ...wire, b: 'publish confirm deliver publish@2 confirm@2 ack' } }],
  [['requeue-loop'], { wire: { ...wire, b: `publish confirm deliver${' requeue redeliver'.repeat(40)}` } }],
  [
    ['consumer-gone'],
    {
      ending: stuck,
      notes: [
        strike,
        { type: 'consumer-start', queue: 'work', ...origin },
        { type: 'consumer-end', queue: 'work', cause: 'x', ...origin },
      ],
    },
  ],
  [['no-dlx'], { ending: work({}) }],
  [[], { ending: work({}), plan: { broker: { version: '3.10.8', nodes: 1 } } }],
  [['no-dlx'], { ending: work({ 'message-ttl': 5 }, { type: 'classic' }) }],
  [['no-dlx'], { ending: work({ 'max-length': 5 }, { type: 'classic' }) }],
  [[], { ending: work({ 'max-length': 5, overflow: 'reject-publish' }, { type: 'classic' }) }],
  [['dlx-routes-nowhere'], { ending: work({ 'dead-letter-exchange': 'typo' }) }],
])('the wire shows %j (case %#)', (codes, sketch) => {
  expect(judge(historyOf({ wire, held: both, ...sketch })).findings.map(({ code }) => code)).toEqual(codes);
});

test('auto-ack explains a loss even if no delivery ever reached the consumer', () => {
  const { findings } = judge(
    historyOf({
      wire: { a: 'publish confirm hit' },
      held: { accepted: ['a'], applied: [] },
      plan: { messages: 1 },
      lanes: [PUBLISH_LANE, { ...CONSUME_LANE, autoAck: true } as any],
      notes: [strike, { type: 'consumer-end', queue: 'work', cause: 'x', ...origin }],
    }),
  );
  expect(findings).toMatchObject([{ code: 'auto-ack', explains: 1 }]);
});
