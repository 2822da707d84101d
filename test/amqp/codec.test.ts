import { createRequire } from 'node:module';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CommandReader, FrameError } from '../../src/amqp/command-reader.js';
import { bodyOf, headersOf, isPersistent, withBody } from '../../src/amqp/content.js';
import { FieldReader } from '../../src/amqp/fields.js';
import { type Command, commandOf, foreignProtocol, METHOD } from '../../src/amqp/frames.js';
import { exchangeOf, withExchange } from '../../src/faults/tools/divert.js';
import { parseIdSelector } from '../../src/model/id-selector.js';
import { IdTable, NO_ID } from '../../src/model/id-table.js';
import { idReader } from '../../src/proxy/id-reader.js';
import { singles } from '../../src/proxy/reading.js';

// amqplib does not export its codec, but its files can be loaded by path.
const require = createRequire(createRequire(import.meta.url).resolve('amqplib'));
const defs = require('./lib/defs.js');
const { makeBodyFrame, HEARTBEAT_BUF } = require('./lib/frame.js');

const RUNS = { seed: 20270102, numRuns: 300 };
const word = fc.string({ unit: 'grapheme', maxLength: 6 });
const typed = (type: string, values: fc.Arbitrary<unknown>) =>
  values.map((value) => ({ sent: { '!': type, value }, read: value }));
const same = (values: fc.Arbitrary<unknown>) => values.map((value) => ({ sent: value, read: value }));
const pick = (fields: Record<string, any>, side: string) =>
  Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, field[side]]));
const { table } = fc.letrec<any>((tie) => ({
  table: fc
    .dictionary(fc.stringMatching(/^[a-z-]{1,8}$/), tie('field'), { maxKeys: 4 })
    .map((fields) => ({ sent: pick(fields, 'sent'), read: pick(fields, 'read') })),
  field: fc.oneof(
    { maxDepth: 2 },
    same(
      fc.oneof(
        word,
        fc.boolean(),
        fc.constant(null),
        fc.uint8Array({ maxLength: 9 }).map((bytes) => Buffer.from(bytes)),
      ),
    ),
    typed('int8', fc.integer({ min: -128, max: 127 })),
    typed('uint8', fc.nat(255)),
    typed('int16', fc.integer({ min: -32768, max: 32767 })),
    typed('uint16', fc.nat(65535)),
    typed('int32', fc.integer()),
    typed('uint32', fc.nat()),
    typed('int64', fc.maxSafeInteger()),
    typed('timestamp', fc.maxSafeNat()),
    typed('float', fc.float({ noNaN: true })),
    typed('double', fc.double({ noNaN: true })),
    same(fc.constant(0)).map(() => ({ sent: { '!': 'decimal', value: { places: 0, digits: 7 } }, read: 7 })),
    fc
      .array(tie('field'), { maxLength: 3 })
      .map((items: any[]) => ({ sent: items.map(({ sent }) => sent), read: items.map(({ read }) => read) })),
    tie('table'),
  ),
}));

const message = fc.record({
  exchange: word,
  routingKey: word,
  body: fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes)),
  frameSize: fc.integer({ min: 1, max: 256 }),
  headers: fc.option(table, { nil: undefined }),
  properties: fc.record(
    {
      contentType: word,
      contentEncoding: word,
      deliveryMode: fc.constantFrom(1, 2),
      priority: fc.nat(9),
      correlationId: word,
      replyTo: word,
      expiration: word,
      messageId: word,
      timestamp: fc.nat(),
      appId: word,
    },
    { requiredKeys: [] },
  ),
});
type Message = typeof message extends fc.Arbitrary<infer T> ? T : never;

function framesOf({ exchange, routingKey, body, frameSize, headers, properties }: Message, channel = 1): Buffer[] {
  const frames = [
    defs.encodeMethod(defs.BasicPublish, channel, { exchange, routingKey, mandatory: true, immediate: false }),
    defs.encodeProperties(defs.BasicProperties, channel, body.length, {
      ...properties,
      headers: (headers as any)?.sent,
    }),
  ];
  for (let at = 0; at < body.length; at += frameSize)
    frames.push(makeBodyFrame(channel, body.subarray(at, at + frameSize)));
  return frames;
}

const bytesOf = ({ buffer, start, end }: Command) => buffer.subarray(start, end);

function readAll(stream: Buffer, chunkSizes = [stream.length]) {
  const reader = new CommandReader();
  const commands: Command[] = [];
  for (let at = 0, turn = 0; at < stream.length;) {
    reader.push(stream.subarray(at, (at += chunkSizes[turn++ % chunkSizes.length]!)));
    for (let command; (command = reader.next());) commands.push(command);
  }
  return commands;
}

const read = (one: Message) => readAll(Buffer.concat(framesOf(one)))[0]!;

describe("against amqplib's own output", () => {
  test('any chunking and interleaving gives each channel its commands, byte for byte and in order', () => {
    const channels = fc.array(fc.array(message, { maxLength: 3 }), { minLength: 1, maxLength: 3 });
    const sizes = fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1 });
    fc.assert(
      fc.property(channels, fc.infiniteStream(fc.nat()), sizes, (sent, dice, chunkSizes) => {
        const expected = [
          [HEARTBEAT_BUF, HEARTBEAT_BUF].map((frame) => [frame]),
          ...sent.map((messages, index) => messages.map((one) => framesOf(one, index + 1))),
        ];
        const stream: Buffer[] = [];
        for (
          let lanes = expected.map((commands) => commands.flat());
          (lanes = lanes.filter(({ length }) => length > 0)).length > 0;
        ) {
          stream.push(lanes[dice.next().value % lanes.length]!.shift());
        }
        const commands = readAll(Buffer.concat(stream), chunkSizes);
        for (const [channel, own] of expected.entries()) {
          const hex = commands
            .filter((command) => command.channel === channel)
            .map((command) => bytesOf(command).toString('hex'));
          expect(hex).toEqual(own.map((frames) => Buffer.concat(frames).toString('hex')));
        }
      }),
      RUNS,
    );
  });

  test('body, delivery mode, ids and headers of every type read back as they were sent', () => {
    fc.assert(
      fc.property(message, (sent) => {
        const command = read(sent);
        expect(bodyOf(command)).toEqual(sent.body);
        expect(isPersistent(command)).toBe(sent.properties.deliveryMode === 2);
        expect(headersOf(command)).toEqual((sent.headers as any)?.read ?? {});
        for (const name of ['messageId', 'correlationId'] as const) {
          const ids = new IdTable();
          const id = idReader({ in: 'property', name }, ids)(command);
          expect(id === NO_ID ? '' : ids.text(id)).toBe(sent.properties[name] ?? '');
        }
      }),
      RUNS,
    );
  });

  test('a rewritten exchange or body is what amqplib would have written', () => {
    fc.assert(
      fc.property(message, word, (sent, exchange) => {
        const moved = withExchange({ command: read(sent) } as any, exchange);
        expect(exchangeOf(moved)).toBe(exchange);
        expect(bytesOf(moved.command)).toEqual(Buffer.concat(framesOf({ ...sent, exchange })));
        const body = Buffer.from(`${exchange}!`);
        expect(bytesOf(withBody(read(sent), body))).toEqual(
          Buffer.concat(framesOf({ ...sent, body, frameSize: 4096 })),
        );
      }),
      RUNS,
    );
  });

  test('a cumulative nack splits into the single nacks that mean the same', () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.integer({ min: 1 }), { minLength: 1 }), fc.boolean(), (tags, requeue) => {
        const nack = (deliveryTag: number, multiple: boolean) =>
          defs.encodeMethod(defs.BasicNack, 3, { deliveryTag, multiple, requeue });
        const entries = tags.map((tag) => ({ tag, id: 0, lane: 0 }));
        const parts = singles({
          command: commandOf(nack(Math.max(...tags), true)),
          step: undefined,
          event: undefined,
          entries,
        });
        expect(parts.map(({ command }) => bytesOf(command))).toEqual(tags.map((tag) => nack(tag, false)));
      }),
      RUNS,
    );
  });

  test("method numbers are the specification's", () => {
    const names = {
      startOk: 'ConnectionStartOk',
      tuneOk: 'ConnectionTuneOk',
      open: 'ConnectionOpen',
      close: 'ConnectionClose',
      blocked: 'ConnectionBlocked',
    } as Record<string, string>;
    for (const [name, id] of Object.entries(METHOD).filter(([key]) => key !== 'heartbeat')) {
      const title = name[0]!.toUpperCase() + name.slice(1);
      expect([name, id]).toEqual([name, defs[names[name] ?? title] ?? defs[`Basic${title}`]]);
    }
  });
});

test.each([
  ['json:order.id', '{"order":{"id":9007199254740993}}', '9007199254740993'],
  ['json:$.items[1].id', '\ufeff{"items":[{"id":1},{"id":"b"}]}', 'b'],
  ['json:id', '{"id":42}', '42'],
  ['json:id', '{"id":{"not":"an id"}}', undefined],
  ['json:a.b', '{"a":null}', undefined],
  ['json:id', 'not JSON', undefined],
])('%s finds the id in %s', (selector, body, expected) => {
  const ids = new IdTable();
  const id = idReader(
    parseIdSelector(selector)!,
    ids,
  )(read({ exchange: '', routingKey: '', body: Buffer.from(body), frameSize: 7, headers: undefined, properties: {} }));
  expect(id === NO_ID ? undefined : ids.text(id)).toBe(expected);
});

test('a 64-bit header keeps every digit', () => {
  const bytes = Buffer.from('0000000b01616c7fffffffffffffff', 'hex');
  expect(new FieldReader(bytes, 0).table()).toEqual({ a: 9223372036854775807n });
});

test('random bytes are refused or wait for more, and never hang the reader', () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 64 }), (bytes) => {
      let result: unknown;
      try {
        result = readAll(Buffer.from(bytes), [5]);
      } catch (error) {
        result = error;
      }
      expect(Array.isArray(result) || result instanceof FrameError).toBe(true);
    }),
    RUNS,
  );
});

test.each([
  ['AMQP\x00\x00\x09\x01', undefined],
  ['AMQP\x01\x01\x00\x09', undefined],
  ['AMQP\x00\x01\x00\x00', 'AMQP 1.0'],
  ['AMQP\x03\x01\x00\x00', 'AMQP 1.0'],
  ['\x16\x03\x01\x02\x00\x01\x00\x01', 'TLS'],
  ['GET /api', 'HTTP'],
  ['\x10\x0c\x00\x04MQTT', 'MQTT'],
])('the opening %j is %s', (head, name) => {
  expect(foreignProtocol(Buffer.from(head, 'latin1'))).toBe(name);
});
