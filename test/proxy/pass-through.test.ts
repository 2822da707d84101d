import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Connection } from '../../src/amqp/connection.js';
import { EVENT } from '../../src/model/events.js';
import { IdTable, NO_ID } from '../../src/model/id-table.js';
import { Declarations } from '../../src/proxy/declarations.js';
import { idReader } from '../../src/proxy/id-reader.js';
import { Proxy } from '../../src/proxy/proxy.js';
import { Cleanup } from '../../src/system/cleanup.js';
import { useBroker } from '../support/broker.js';
import { PATIENTLY } from '../support/leftovers.js';

const shared = useBroker();

async function startProxy(options = {}) {
  const cleanup = new Cleanup();
  onTestFinished(() => cleanup.close());
  const { workspace } = await shared.vhost();
  const ids = new IdTable();
  const events: string[] = [];
  const event = (kind: number, id: number) =>
    events.push(`${Object.keys(EVENT)[kind]} ${id === NO_ID ? '?' : ids.text(id)}`);
  const proxy = new Proxy(cleanup, {
    recorder: { lane: () => 0, note() {}, event },
    readId: idReader({ in: 'property', name: 'messageId' }, ids),
    declarations: new Declarations(),
    endpoints: workspace.endpoints,
    inService: () => [0],
    host: '127.0.0.1',
    ...options,
  });
  const { client, endpoint } = await proxy.addClient('app');
  const open = async (changes = {}, connectOptions = {}) => {
    const connection = await Connection.open({ ...endpoint, ...changes }, connectOptions);
    cleanup.defer(() => connection.destroy());
    return connection;
  };
  return { client, endpoint, events, open, direct: workspace.endpoints[0]! };
}

test('bodies of any size and headers of every type arrive as they do directly, from interleaved channels', async () => {
  const { open, direct } = await startProxy();
  const bodies = [0, 1, 131_064, 131_065, 3_000_000].map((size) => randomBytes(size));
  const headers = {
    text: 'é',
    yes: true,
    none: null,
    bytes: Buffer.of(0, 0xce),
    list: [1, 'a', [2.5]],
    nested: { long: 2 ** 40 },
    when: { '!': 'timestamp', value: 7 },
  };
  const roundTrip = async (connection: Connection) => {
    const channels = await Promise.all([1, 2, 3].map(() => connection.confirmChannel()));
    const queues = await Promise.all(
      channels.map(async (channel) => (await channel.assertQueue('', { exclusive: true })).queue),
    );
    for (const body of bodies)
      channels.forEach((channel, index) =>
        channel.sendToQueue(queues[index]!, body, { headers, priority: 3, messageId: 'm' }),
      );
    const received: [unknown, boolean][] = [];
    for (const [index, channel] of channels.entries()) {
      await channel.waitForConfirms();
      for (const body of bodies) {
        const message = (await channel.get(queues[index]!, { noAck: true })) as any;
        received.push([message.properties, body.equals(message.content)]);
      }
    }
    return received;
  };
  const plain = await Connection.open(direct);
  onTestFinished(() => plain.close());
  const expected = await roundTrip(plain);
  expect(expected.map(([, whole]) => whole)).toEqual(Array(15).fill(true));
  expect(await roundTrip(await open())).toEqual(expected);
});

test('transactions, basic.get, returns and cumulative acks are followed', async () => {
  const { open, events } = await startProxy();
  const channel = await (await open()).channel();
  const tx = (method: number) => (channel as any).rpc((90 << 16) | method, {}, (90 << 16) | (method + 1));
  const send = (messageId?: string, queue = 'q') =>
    channel.sendToQueue(queue, Buffer.alloc(0), { messageId, mandatory: true });
  await channel.assertQueue('q');
  await tx(10);
  send('undone');
  await tx(30);
  send('a');
  send('b');
  send();
  await tx(20);
  const got = [await channel.get('q'), await channel.get('q'), await channel.get('q')] as any[];
  channel.ack(got[1], true);
  channel.reject(got[2], false);
  send('astray', 'nowhere');
  await Promise.all([once(channel, 'return'), tx(20)]);
  expect(events.slice(0, -2).join()).toBe(
    'publish undone,nack undone,publish a,publish b,publish ?,confirm a,confirm b,confirm ?,deliver a,deliver b,deliver ?,ack a,ack b,reject ?,publish astray',
  );
  expect(events.slice(-2).toSorted()).toEqual(['confirm astray', 'return astray']);
});

test('heartbeats keep an idle connection alive', async () => {
  const connection = await (await startProxy()).open({}, { heartbeat: 2 });
  await sleep(7000);
  expect(connection.isOpen).toBe(true);
});

test('a broker that does not read holds the publisher up, and the proxy does not soak it up', async () => {
  const { open, events } = await startProxy();
  const channel = await (await open()).confirmChannel();
  await shared.broker.act('pause', 0);
  onTestFinished(() => shared.broker.act('resume', 0));
  const body = Buffer.alloc(1 << 20);
  for (let count = 0; count < 100; count++) channel.publish('', 'nowhere', body);
  await expect.poll(() => events.length, PATIENTLY).toBeGreaterThan(0);
  await sleep(1000);
  expect(events.length).toBeLessThan(40);
  await shared.broker.act('resume', 0);
  await channel.waitForConfirms();
  expect(events).toHaveLength(200);
});

test("any login and vhost lead to the run's own vhost, unless a password is required", async () => {
  const connection = await (
    await startProxy()
  ).open({ username: 'orders', password: 'from-production', vhost: 'prod' });
  expect(connection.isOpen).toBe(true);
  const guarded = await startProxy({ password: 'only-this' });
  expect((await guarded.open()).isOpen).toBe(true);
  await expect(guarded.open({ password: 'guest' })).rejects.toThrow(/refused the login/);
});

test.each([
  ['AMQP\x00\x01\x00\x00', /app spoke AMQP 1\.0/],
  ['AMQP\x00\x00\x09\x01\x01\x00\x00\x00\x00\x00\x04abcdX', /app sent broken AMQP: a frame does not end/],
])('the bytes %j are named, and the connection is closed', async (bytes, complaint) => {
  const { client, endpoint } = await startProxy();
  const socket = connect(endpoint.port, endpoint.host)
    .on('error', () => {})
    .resume();
  socket.write(bytes, 'latin1');
  await new Promise((resolve) => socket.on('close', resolve));
  expect(client.complaint).toMatch(complaint);
});
