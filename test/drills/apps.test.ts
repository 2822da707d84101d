import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { reportJunit } from '../../src/report/junit.js';
import { reportOf } from '../../src/model/result.js';
import { appFile, consumer, ledger, producer, stage } from '../support/apps.js';
import { useBroker } from '../support/broker.js';
import { drill, outcome, summary } from '../support/drill.js';
import { processesWith } from '../support/leftovers.js';

const shared = useBroker();
const run = (scenario: string, changes = {}, files = {}) =>
  drill(shared.broker, scenario, { app: appFile(changes, files) });
const LOSE_ACK = 'faults: [{ fault: lose-ack, at: { ack: 50% } }]';
const NO_FAULT = 'faults: []';
const QUEUE = {
  queues: [{ name: 'work', vhost: 'prod' }],
  exchanges: [{ name: 'orders', type: 'fanout' }],
  bindings: [{ source: 'orders', destination: 'work' }],
};
const feed = { exchange: 'orders' };

test.each(['property:messageId', 'property:correlationId', 'header:x-order', 'json:order.id'])(
  '%s reads 64-bit ids exactly',
  async (id) => {
    const result = await run(LOSE_ACK, {
      id,
      processes: { points: consumer({ DEDUP: 'no' }), shop: producer({ FIRST_ID: '9007199254740993' }) },
    });
    expect(outcome(result), summary(result)).toBe('fail duplicated');
    expect(result.ids.duplicated).toEqual(['9007199254741017']);
    expect(result.restarts).toEqual({ points: 1 });
  },
);

test('the very last ack going missing is waited for', async () => {
  const result = await run('faults: [{ fault: lose-ack, at: { ack: 100% } }]', {
    processes: { points: consumer({ DEDUP: 'no' }), shop: producer() },
  });
  expect(result.ids.duplicated, summary(result)).toEqual(['50']);
});

test('bodies, headers and credentials stay out of the history and the reports', async () => {
  const result = await run(LOSE_ACK, { processes: { points: consumer({ DEDUP: 'no' }), shop: producer() } });
  const written = [
    readFileSync(join(result.dir, 'history.db'), 'latin1'),
    JSON.stringify(result),
    summary(result),
    reportJunit(reportOf([result])),
  ];
  expect(written.filter((text) => /SECRET|guest/.test(text))).toEqual([]);
  expect(statSync(result.dir).mode & 0o777).toBe(0o700);
});

describe('one side only', () => {
  test.each([
    ['yes', 'pass'],
    ['no', 'fail duplicated'],
    ['if-redelivered', 'fail duplicated'],
  ])('a feed drills a consumer (dedup: %s)', async (DEDUP, expected) => {
    const result = await run('lost-acks', {
      feed,
      id: 'json:id',
      processes: { points: consumer({ DEDUP }) },
      ledgers: { applied: ledger('applied') },
    });
    expect(outcome(result), summary(result)).toBe(expected);
    expect(result.accepted).toBe(50);
  });

  test.each([
    [{}, 'pass'],
    [{ IGNORE_RETURNS: 1 }, 'fail lost'],
  ])('a sink drills a producer (%j)', async (env, expected) => {
    const app = {
      sink: ['work'],
      broker: { definitions: 'd.json' },
      processes: { shop: producer(env) },
      ledgers: { accepted: ledger('accepted') },
    };
    const result = await run('faults: [{ fault: unroutable }]', app, { 'd.json': JSON.stringify(QUEUE) });
    expect(outcome(result), summary(result)).toBe(expected);
  });

  test.each([
    ['uuid', /^\{"id":"[\da-f-]{36}"\}$/],
    ['number', /^\{"id":\d{10}\}$/],
  ])('a feed makes ids of the kind %s', async (ids, body) => {
    const result = await run(NO_FAULT, {
      feed: { ...feed, ids },
      id: 'json:id',
      processes: { points: consumer({ PRINT: 1 }) },
      ledgers: { applied: ledger('applied') },
    });
    expect(outcome(result), summary(result)).toBe('pass');
    expect(readFileSync(join(result.dir, 'logs/points.log'), 'utf8').split('\n')[0]).toMatch(body);
  });

  test('wire faults never hit the feed, so a drill for producers is skipped', async () => {
    const app = appFile({ feed, processes: { points: consumer() }, ledgers: { applied: ledger('applied') } });
    expect(await drill(shared.broker, 'nacks', { app, skippable: true })).toMatchObject({
      verdict: 'skipped',
      reasons: ['the app has no publishes'],
    });
  });

  test('a sink with no queue is inconclusive', async () => {
    const result = await run(NO_FAULT, {
      sink: ['nope'],
      processes: { shop: producer({ IGNORE_RETURNS: 1 }) },
      ledgers: { accepted: ledger('accepted') },
      settle: '1s',
    });
    expect(result, summary(result)).toMatchObject({
      verdict: 'inconclusive',
      reasons: [expect.stringMatching(/sink could not consume.*no queue 'nope'/)],
    });
  });
});

test('each of several services is drilled and judged by itself', async () => {
  const service = (name: string, env = {}) => consumer({ QUEUE: name, LEDGER: name, ...env });
  const result = await run('lost-acks', {
    processes: {
      points: service('points'),
      mail: service('mail', { DEDUP: 'no', WORK_MS: 2 }),
      audit: service('audit', { SKIP: '42' }),
      shop: producer(),
    },
    ledgers: {
      accepted: ledger('accepted'),
      applied: { points: ledger('points'), mail: ledger('mail'), audit: ledger('audit') },
    },
  });
  const { points, mail, audit } = result.services!;
  expect([points!.counts.applied, mail!.counts.duplicated > 0, audit!.ids.lost], summary(result)).toEqual([
    50,
    true,
    ['42'],
  ]);
  expect(
    result.findings
      .filter(({ explains }) => explains > 0)
      .map(({ process }) => process)
      .toSorted(),
  ).toEqual(['audit', 'mail']);
});

describe('two stages', () => {
  const definitions = {
    queues: [{ name: 'dead' }],
    policies: [
      {
        name: 'p',
        pattern: '^(in|work)$',
        definition: { 'dead-letter-exchange': '', 'dead-letter-routing-key': 'dead' },
      },
    ],
  };
  const runStages = (scenario: string, first: object, second = consumer()) =>
    run(
      scenario,
      {
        feed: { routingKey: 'in', body: { id: '{{id}}' } },
        broker: { definitions: 'd.json' },
        processes: { points: second, first: stage(first) },
        ledgers: { applied: ledger('applied') },
        settle: '2s',
      },
      { 'd.json': JSON.stringify(definitions) },
    );

  test.each([
    [{}, 'pass'],
    [{ ACK_FIRST: 1 }, 'fail lost'],
  ])('a drill fits a process that publishes for one message in ten (%j)', async (env, expected) => {
    const result = await runStages('lost-publishes', { ONLY: '0', ...env });
    expect(outcome(result), summary(result)).toBe(expected);
    expect(readdirSync(dirname(result.dir))).toEqual([basename(result.dir)]);
  });

  test('poison reaches the second stage, though the first parks all that it is given', async () => {
    const result = await runStages('poison', {}, consumer({ REQUEUE: 'yes' }));
    expect([outcome(result), result.findings[0]?.code], summary(result)).toEqual([
      'fail parked stalled',
      'requeue-loop',
    ]);
  });

  test('poison spares a message that was passed on under a new id', async () => {
    const result = await runStages('poison', { NEW_IDS: 1 });
    expect(result, summary(result)).toMatchObject({ verdict: 'pass', counts: { applied: 48, parked: 2 } });
  });

  test('a message that waits under a new id is stalled, and not lost too', async () => {
    const result = await runStages(
      'faults: [{ fault: kill-process, process: points, at: { ack: 50% } }]',
      { NEW_IDS: 1 },
      consumer({}, { restart: false }),
    );
    expect(outcome(result), summary(result)).toBe('fail stalled');
  });
});

test('replicas share a queue, and the one that had the frame is the one killed', async () => {
  const result = await run('faults: [{ fault: kill-process, at: { deliver: 50% } }]', {
    processes: { points: consumer({}, { replicas: 2 }), shop: producer() },
  });
  expect(result, summary(result)).toMatchObject({ verdict: 'pass', restarts: { points: 1 } });
  expect(readdirSync(join(result.dir, 'logs'))).toEqual(['points.1.log', 'points.2.log', 'shop.log']);
});

test.each([
  [{}, 'pass'],
  [{ IGNORE_CANCEL: 1 }, 'fail stalled'],
])('a spare replica does not hide what a cancel does (%j)', async (env, expected) => {
  const result = await run('cancel-consumer', {
    processes: { points: consumer(env, { replicas: 2 }), shop: producer() },
    settle: '2s',
  });
  expect([outcome(result), result.faults[0]?.fired], summary(result)).toEqual([expected, 2]);
});

test('restart: false leaves a killed consumer dead', async () => {
  const result = await run('faults: [{ fault: kill-process, at: { deliver: 50% } }]', {
    processes: { points: consumer({}, { restart: false }), shop: producer() },
  });
  expect([outcome(result), result.findings[0]?.code], summary(result)).toEqual(['fail stalled', 'consumer-gone']);
});

test('child: true kills a child and leaves its parent', async () => {
  const pool = { run: `while true; do ${consumer().run}; done` };
  const result = await run('faults: [{ fault: kill-process, child: true, at: { deliver: 50% } }]', {
    processes: { points: pool, shop: producer() },
  });
  expect(result, summary(result)).toMatchObject({ verdict: 'pass', restarts: {}, faults: [{ fired: 1 }] });
});

test('setup runs first, teardown last, and rows from before the run are left out', async () => {
  const app = appFile({
    setup: 'echo old >> "${RELCHECK_DIR}/applied"; echo set > state',
    teardown: 'echo torn >> state',
  });
  const result = await drill(shared.broker, NO_FAULT, { app });
  expect(outcome(result), summary(result)).toBe('pass');
  expect(readFileSync(join(dirname(app), 'state'), 'utf8')).toBe('set\ntorn\n');
});

test('a requeue loop is no progress', async () => {
  const result = await run('poison', { processes: { points: consumer({ REQUEUE: 'yes' }), shop: producer() } });
  expect([outcome(result), result.findings[0]?.code], summary(result)).toEqual(['fail stalled', 'requeue-loop']);
});

test('crashing on a message until the delivery limit parks it is not stalled, though it outlasts settle', async () => {
  const definitions = {
    queues: [{ name: 'dead' }],
    policies: [
      { name: 'p', pattern: '^work$', definition: { 'dead-letter-exchange': '', 'dead-letter-routing-key': 'dead' } },
    ],
  };
  const processes = { points: consumer({ CRASH: 1, QUEUE_TYPE: 'quorum' }), shop: producer() };
  const result = await run(
    'faults: [{ fault: poison, at: { deliver: 100% } }]',
    { broker: { definitions: 'd.json' }, processes },
    { 'd.json': JSON.stringify(definitions) },
  );
  expect(result, summary(result)).toMatchObject({ verdict: 'pass', ids: { parked: ['50'] } });
  expect(result.restarts.points).toBeGreaterThanOrEqual(20);
});

test('a message that sits out a TTL longer than settle is not stalled', async () => {
  const delayed = {
    name: 'wait',
    arguments: { 'x-message-ttl': 3000, 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': 'work' },
  };
  const definitions = {
    ...QUEUE,
    queues: [delayed, { name: 'work' }],
    bindings: [{ source: 'orders', destination: 'wait' }],
  };
  const result = await run(
    NO_FAULT,
    {
      settle: '1500ms',
      broker: { definitions: 'd.json' },
      processes: { points: consumer({ DECLARE: 'no' }), shop: producer() },
    },
    { 'd.json': JSON.stringify(definitions) },
  );
  expect(outcome(result), summary(result)).toBe('pass');
});

test('a message that a retry queue has nowhere to send is stalled, well before the timeout', async () => {
  const keeps = { 'x-queue-type': 'quorum', 'x-dead-letter-strategy': 'at-least-once', 'x-overflow': 'reject-publish' };
  const mistyped = { 'x-message-ttl': 100, 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': 'wrok' };
  const definitions = {
    ...QUEUE,
    queues: [{ name: 'wait', arguments: { ...keeps, ...mistyped } }, { name: 'work' }],
    bindings: [{ source: 'orders', destination: 'wait' }],
  };
  const result = await run(
    NO_FAULT,
    {
      settle: '1s',
      timeout: '30s',
      broker: { definitions: 'd.json' },
      processes: { points: consumer({ DECLARE: 'no' }), shop: producer() },
    },
    { 'd.json': JSON.stringify(definitions) },
  );
  expect([outcome(result), result.findings[0]?.code], summary(result)).toEqual(['fail stalled', 'dlx-routes-nowhere']);
});

test('a poisoned message is found in a dead-letter queue that a policy names', async () => {
  const definitions = {
    queues: [{ name: 'dead' }],
    policies: [
      { name: 'p', pattern: '^work$', definition: { 'dead-letter-exchange': '', 'dead-letter-routing-key': 'dead' } },
    ],
  };
  const result = await run(
    'poison',
    { id: 'json:order.id', broker: { definitions: 'd.json' } },
    { 'd.json': JSON.stringify(definitions) },
  );
  expect(result, summary(result)).toMatchObject({ verdict: 'pass', ids: { parked: ['15', '16'] } });
});

test('a run that is still moving at its timeout is inconclusive, not lost or stalled', async () => {
  const result = await run(NO_FAULT, {
    timeout: '1s',
    processes: { points: consumer({ WORK_MS: 200 }), shop: producer() },
  });
  expect(result, summary(result)).toMatchObject({ verdict: 'inconclusive', counts: { lost: 0 } });
});

test('an alarm that no fault raised is not blamed on the app', async () => {
  await shared.broker.sandbox!.setAlarm('disk', true);
  onTestFinished(() => shared.broker.sandbox!.setAlarm('disk', false));
  const result = await drill(shared.broker, NO_FAULT, { messages: 20, settleMs: 1000 });
  expect(result, summary(result)).toMatchObject({
    verdict: 'inconclusive',
    reasons: expect.arrayContaining([expect.stringMatching(/blocks publishers.*low on disk/)]),
  });
});

test('a soak repeats the faults in rounds', async () => {
  const result = await drill(shared.broker, 'faults: [{ fault: cut }, { fault: cut, at: recovery }]', {
    durationMs: 20_000,
    messages: 400,
  });
  expect(result, summary(result)).toMatchObject({
    verdict: 'pass',
    accepted: 400,
    faults: [{ fired: 2 }, { fired: 2 }],
  });
});

test('an app that floods its output and leaves stubborn children gets its verdict, and is gone', async () => {
  const mark = `stubborn-${process.pid}`;
  const rude = `(trap '' TERM; setsid sleep 600 & sleep 600) & head -c 40000000 /dev/zero; exec ${consumer().run}`;
  const result = await run(NO_FAULT, { processes: { points: { run: rude, env: { MARK: mark } }, shop: producer() } });
  expect(outcome(result), summary(result)).toBe('pass');
  expect(statSync(join(result.dir, 'logs/points.log')).size).toBeLessThan(18e6);
  expect(processesWith(mark)).toEqual([]);
});

describe('the mistakes of a first attempt', () => {
  const withPoints = (points: object) => run(NO_FAULT, { processes: { points, shop: producer() } });
  const reasons = async (changes: object) => {
    const result = await run(NO_FAULT, { settle: '1s', ...changes });
    return `${result.verdict}: ${result.reasons.join('; ')}`;
  };

  test('it ignores AMQP_URL', () =>
    expect(withPoints({ run: 'sleep 60', ready: { timeout: '300ms' } })).rejects.toThrow(
      /"points" is not ready after 300ms: it never connected to AMQP_URL/,
    ));

  test('it crashes at start', () =>
    expect(withPoints({ run: 'echo "no module pika at amqp://u:hunter2@h" >&2; exit 3' })).rejects.toThrow(
      /"points" exited with code 3\. Its last lines:\n {2}no module pika at amqp:\/\/u:\*\*\*@h/,
    ));

  test.each([
    [{ port: '${RELCHECK_PORT}' }, /nothing listens on port \d+/],
    [{ log: 'listening' }, /nothing that it printed matches \/listening\//],
  ])('it never becomes ready by %j', (ready, message) =>
    expect(withPoints({ run: 'sleep 60', ready: { ...ready, timeout: '300ms' } })).rejects.toThrow(message),
  );

  test('it speaks TLS', () =>
    expect(
      withPoints({
        run: `'${process.execPath}' -e "tls.connect(+process.env.AMQP_PORT, '127.0.0.1').on('error', () => {})"; sleep 60`,
      }),
    ).rejects.toThrow(/points spoke TLS to AMQP_PORT/));

  test('its setup fails, and teardown still runs', async () => {
    const app = appFile({ setup: 'echo no database; false', teardown: 'touch torn' });
    await expect(drill(shared.broker, NO_FAULT, { app })).rejects.toThrow(/setup exited with code 1\n {2}no database/);
    expect(existsSync(join(dirname(app), 'torn'))).toBe(true);
  });

  test('its ids are elsewhere', async () => {
    expect(await reasons({ id: 'header:nope' })).toMatch(
      /^inconclusive: the ids do not match: the accepted ledger has "1", and no message has an id at header:nope\. Set id: property:messageId/,
    );
  });

  test('its query is broken', async () => {
    const applied = { url: 'sqlite:${RELCHECK_DIR}/applied.db', sql: 'select id from nope' };
    expect(
      await reasons({
        setup: 'touch "${RELCHECK_DIR}/applied.db"',
        ledgers: { accepted: ledger('accepted'), applied },
      }),
    ).toMatch(/^inconclusive: the applied ledger cannot be read: no such table: nope/);
  });

  test('its load keeps failing', async () => {
    expect(
      await reasons({
        settle: '30s',
        processes: { points: consumer(), shop: { run: 'echo refused; exit 7', load: true } },
      }),
    ).toMatch(/^inconclusive: .*the load keeps failing: "shop" exited with code 7\. Its last lines:\n {2}refused/s);
  });
});
