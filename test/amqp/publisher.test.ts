import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Connection } from '../../src/amqp/connection.js';
import { type ConfirmMode, type Outcome, type Outgoing, Publisher } from '../../src/amqp/publisher.js';
import { packagePath } from '../../src/system/package-path.js';
import { until } from '../../src/system/wait.js';
import { useBroker } from '../support/broker.js';

const shared = useBroker();
const REFUSES_ALL = { 'x-queue-type': 'classic', 'x-max-length': 0, 'x-overflow': 'reject-publish' };

async function setUp(mode: ConfirmMode, { limit = 100, timeoutMs = 120_000, keep = true } = {}) {
  const { endpoint } = await shared.vhost();
  const connection = await Connection.open(endpoint);
  onTestFinished(() => connection.destroy());
  const admin = await connection.channel();
  await admin.assertQueue('quorum', { arguments: { 'x-queue-type': 'quorum' } });
  await admin.assertQueue('classic', { arguments: { 'x-queue-type': 'classic' } });
  await admin.assertQueue('full', { arguments: REFUSES_ALL });
  const outcomes: [string | undefined, Outcome, Outcome][] = [];
  const publisher = await Publisher.open(connection, {
    mode,
    limit,
    timeoutMs,
    onOutcome: (sent, outcome, own) => void (keep && outcomes.push([sent.options.messageId, outcome, own])),
  });
  const send = async (messages: Outgoing[]) => {
    for (const each of messages) {
      if (publisher.room <= 0) await publisher.ready();
      publisher.publish(each);
    }
    await publisher.flush();
  };
  const byId = () => Object.fromEntries(outcomes.map(([id, outcome]) => [id, outcome]));
  const held = async (queue: string) => (await admin.checkQueue(queue)).messageCount;
  return { connection, admin, publisher, outcomes, send, byId, held };
}

function message(routingKey: string, id?: number | string, body = Buffer.from('x')): Outgoing {
  return { exchange: '', routingKey, body, options: { persistent: true, mandatory: true, messageId: id?.toString() } };
}

function many(count: number, routingKey: (index: number) => string) {
  return Array.from({ length: count }, (_, index) => message(routingKey(index), index));
}

async function whilePaused(work: () => Promise<void>) {
  await shared.broker.act('pause', 0);
  try {
    await work();
  } finally {
    await shared.broker.act('resume', 0);
  }
}

function heapInUse() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return process.memoryUsage().heapUsed;
}

describe.each(['single', 'batch', 'async', 'tx'] as const)('%s', (mode) => {
  test('confirms each message once, and the queue has it', async () => {
    const { send, outcomes, held } = await setUp(mode);
    await send(many(250, () => 'quorum'));
    expect(outcomes).toEqual(many(250, () => '').map((_, index) => [String(index), 'confirmed', 'confirmed']));
    expect(await until(30_000, async () => (await held('quorum')) === 250)).toBe(true);
  });

  test('does not call a returned message confirmed', async () => {
    const { send, byId } = await setUp(mode);
    await send([message('classic', 'a'), message('nowhere', 'b')]);
    expect(byId()).toEqual({ a: mode === 'batch' ? 'returned' : 'confirmed', b: 'returned' });
  });

  test('tells that the broker closed the channel, and why', async () => {
    const { send, outcomes, publisher } = await setUp(mode);
    await send([{ ...message('', 'a'), exchange: 'missing' }]);
    await send([message('classic', 'b')]);
    expect(outcomes).toEqual([
      ['a', 'closed', 'closed'],
      ['b', 'closed', 'closed'],
    ]);
    expect(publisher).toMatchObject({ isOpen: false, room: 0, failure: expect.stringContaining('404') });
  });

  test('times out once, ignores the late confirm, and goes on', async () => {
    const { send, outcomes, held } = await setUp(mode, { timeoutMs: 1500 });
    await whilePaused(() => send([message('classic', 'late')]));
    await until(30_000, async () => (await held('classic')) === 1);
    await send([message('classic', 'next')]);
    expect(outcomes.map(([id]) => id)).toEqual(['late', 'next']);
    expect(outcomes[0]![1]).toBe('timeout');
    expect(await until(30_000, async () => (await held('classic')) === 2)).toBe(true);
  });

  test('gives up what is in flight when the connection goes', async () => {
    const { send, byId, connection } = await setUp(mode);
    await whilePaused(async () => {
      const sent = send([message('classic', 'a')]);
      await sleep(10);
      connection.destroy();
      await sent;
    });
    expect(byId()).toEqual({ a: 'closed' });
  });
});

test('async sorts out cumulative and out-of-order confirms, nacks and returns', async () => {
  const { send, outcomes, byId, publisher } = await setUp('async', { limit: 1000 });
  const acks: { deliveryTag: number; multiple: boolean }[] = [];
  (publisher as any).channel.events.on('ack', (ack) => acks.push(ack));
  const queues = ['quorum', 'quorum', 'quorum', 'classic', 'full', 'nowhere'];
  const expected = { quorum: 'confirmed', classic: 'confirmed', full: 'nacked', nowhere: 'returned' };
  const messages = many(8000, (index) => (index < 6000 ? queues[index % 6]! : 'quorum'));
  await send(messages);
  expect(outcomes).toHaveLength(8000);
  expect(byId()).toEqual(Object.fromEntries(messages.map(({ routingKey }, index) => [index, expected[routingKey]])));
  expect(acks.some(({ multiple }) => multiple)).toBe(true);
  expect(acks.some(({ deliveryTag }, index) => deliveryTag < (acks[index - 1]?.deliveryTag ?? 0))).toBe(true);
});

test('a nack fails its whole batch, and no other', async () => {
  const { send, outcomes } = await setUp('batch', { limit: 2 });
  await send([message('classic', 'a'), message('full', 'b'), message('classic', 'c')]);
  expect(outcomes).toEqual([
    ['a', 'nacked', 'confirmed'],
    ['b', 'nacked', 'nacked'],
    ['c', 'confirmed', 'confirmed'],
  ]);
});

test('a refused message closes a transaction with its channel', async () => {
  const { send, byId, publisher } = await setUp('tx');
  await send([message('classic', 'a'), message('full', 'b')]);
  expect(byId()).toEqual({ a: 'closed', b: 'closed' });
  expect(publisher.failure).toContain('partial tx completion');
});

test('a return does not taint the next try of the same message', async () => {
  const { send, outcomes, admin } = await setUp('async');
  await send([message('later', 'a\ud800')]);
  await admin.assertQueue('later');
  await send([message('later', 'a\ud800')]);
  expect(outcomes.map(([, outcome]) => outcome)).toEqual(['returned', 'confirmed']);
});

test.each(['ids', 'no ids'])('looks at each message a few times when all come back at once, with %s', async (ids) => {
  const { publisher, outcomes } = await setUp('async', { limit: 5000 });
  let looks = 0;
  for (let index = 0; index < 5000; index++) {
    const watched = message('nowhere', ids === 'ids' ? index : undefined);
    publisher.publish(new Proxy(watched, { get: (target, key) => (looks++, target[key]) }));
  }
  await publisher.flush();
  expect(outcomes.filter(([, outcome]) => outcome === 'returned')).toHaveLength(5000);
  expect(looks).toBeLessThan(20 * 5000);
});

test('keeps nothing of messages whose confirms never come', async () => {
  const { publisher, send } = await setUp('async', { limit: 20_000, timeoutMs: 20, keep: false });
  (publisher as any).channel.events.removeAllListeners('ack');
  const unanswered = Array(100_000).fill({ ...message('nowhere'), options: {} });
  await send(unanswered);
  const before = heapInUse();
  for (let round = 0; round < 3; round++) await send(unanswered);
  expect(heapInUse() - before).toBeLessThan(1_000_000);
});

test.each(['async', 'none'] as const)('%s has no room while the broker does not read', async (mode) => {
  const { publisher } = await setUp(mode, { limit: 10, timeoutMs: 4 });
  const large = message('classic', undefined, Buffer.alloc(1 << 20));
  let sent = 0;
  await whilePaused(async () => {
    for (let turn = 0; turn < 100; turn++, await sleep(5)) for (; publisher.room > 0; sent++) publisher.publish(large);
  });
  expect(sent).toBeLessThan(64);
  await publisher.ready();
  expect(publisher.room).toBeGreaterThan(0);
});

test('the broker gets the same message, in the same order, as from amqplib', async () => {
  const { send, admin, connection } = await setUp('async');
  const reference = await connection.confirmChannel();
  const text = fc.option(fc.string({ unit: 'grapheme', maxLength: 8 }), { nil: undefined });
  const usual = { persistent: fc.boolean(), mandatory: fc.boolean(), messageId: text, contentType: text };
  const messages = fc.record({
    size: fc.oneof(fc.nat(3000), fc.constantFrom(0, 2047, 2048, 65_536, 131_064, 131_065, 300_000)),
    options: fc.oneof(
      fc.record(usual, { requiredKeys: [] }),
      fc.record({ ...usual, correlationId: text, headers: fc.constant({ tries: 2 }) }, { requiredKeys: [] }),
    ),
  });
  const drain = async () => {
    const got = [];
    for (let one; (one = await admin.get('classic', { noAck: true }));) {
      got.push([one.properties, one.content.toString('base64')]);
    }
    return got;
  };
  await fc.assert(
    fc.asyncProperty(fc.array(messages, { minLength: 1, maxLength: 10 }), async (drawn) => {
      const all = drawn.map(({ size, options }) => ({ ...message('classic'), body: randomBytes(size), options }));
      await send(all);
      const ours = await drain();
      for (const { body, options } of all) reference.publish('', 'classic', body, options);
      await reference.waitForConfirms();
      expect(ours).toHaveLength(all.length);
      expect(ours).toEqual(await drain());
    }),
    { numRuns: 40 },
  );
});

test('two publishers on one connection do not cut into each other', async () => {
  const { send, connection, held } = await setUp('async');
  const other = await Publisher.open(connection, { mode: 'async', limit: 100, timeoutMs: 120_000, onOutcome() {} });
  const sending = [];
  for (let index = 0; index < 20; index++) {
    sending.push(send([message('classic', index, Buffer.alloc(index * 500))]));
    other.publish(message('classic', index, Buffer.alloc(10_000 - index * 500)));
  }
  await Promise.all([...sending, other.flush()]);
  expect(await held('classic')).toBe(40);
});

test("a publisher that takes a closed one's channel number works, whoever closed that", async () => {
  const { connection, publisher, held } = await setUp('async');
  await publisher.close();
  const outcomes: Outcome[] = [];
  for (const exchange of ['missing', '', 'missing', '']) {
    const next = await Publisher.open(connection, {
      mode: 'async',
      limit: 1,
      timeoutMs: 120_000,
      onOutcome: (_, outcome) => outcomes.push(outcome),
    });
    next.publish({ ...message('classic'), exchange });
    await next.flush();
    await next.close();
  }
  expect(outcomes).toEqual(['closed', 'confirmed', 'closed', 'confirmed']);
  expect(await held('classic')).toBe(2);
});

test('an install gets the very amqplib whose internals these tests cover', () => {
  const manifest = (folder: string) => JSON.parse(readFileSync(packagePath(`${folder}/package.json`), 'utf8'));
  expect(manifest('.').dependencies.amqplib).toBe(manifest('node_modules/amqplib').version);
});

test('refuses an id that is too long, and keeps its count', async () => {
  const { send, byId, publisher } = await setUp('async');
  expect(() => publisher.publish(message('classic', 'é'.repeat(128)))).toThrow(/messageId/);
  await send([message('full', 'a'), message('classic', 'b')]);
  expect(byId()).toEqual({ a: 'nacked', b: 'confirmed' });
});
