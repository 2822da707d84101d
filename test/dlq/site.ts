import type { Message, Options } from 'amqplib';
import { expect, onTestFinished } from 'vitest';
import { Connection } from '../../src/amqp/connection.js';
import type { Depth } from '../../src/broker/broker.js';
import { keepRawProperties } from '../../src/dlq/raw-messages.js';
import { uniqueName } from '../../src/system/scratch.js';
import { until } from '../../src/system/wait.js';
import { urlOf, type useBroker } from '../support/broker.js';

export type Shared = ReturnType<typeof useBroker>;

export function ids(count: number, prefix = 'm') {
  return Array.from({ length: count }, (_, index) => `${prefix}-${index}`);
}

export async function thirtyTimes(work: () => Promise<unknown>) {
  for (let round = 0; round < 30; round++) await work();
}

/** A vhost with a queue `dead`. Work queues dead-letter to it through a direct exchange, by their own routing key. */
export async function siteOn(shared: Shared, type: string, deadArguments = {}, deadOptions: Options.AssertQueue = {}) {
  const { workspace, endpoint, url } = await shared.vhost();
  async function reconnect() {
    const opened = await Connection.open(endpoint);
    onTestFinished(() => opened.close());
    return opened;
  }
  const connection = await reconnect();
  keepRawProperties(connection);
  const channel = await connection.confirmChannel();
  const evaluate = (erlang: string) => (workspace.admin as any).evaluate(erlang);
  await channel.assertExchange('orders', 'direct');
  await channel.assertExchange('dlx', 'direct');
  await channel.assertQueue('dead', { ...deadOptions, arguments: { 'x-queue-type': type, ...deadArguments } });

  const site = {
    workspace,
    url,
    connection,
    reconnect,
    channel,
    source: { endpoints: [endpoint], queue: 'dead' },
    depth: async (queue: string) => (await channel.checkQueue(queue)).messageCount,
    async expectDepth(queue: string, depth: number) {
      await until(30_000, async () => (await site.depth(queue)) === depth);
      expect(await site.depth(queue)).toBe(depth);
    },
    async workQueue(name: string, args = {}) {
      await channel.assertQueue(name, {
        arguments: { 'x-queue-type': 'classic', 'x-dead-letter-exchange': 'dlx', ...args },
      });
      await channel.bindQueue(name, 'orders', `${name}.key`);
      await channel.bindQueue('dead', 'dlx', `${name}.key`);
    },
    async publish(queue: string, id: string, options: Options.Publish = {}, body: string | Buffer = `body of ${id}`) {
      const properties = { messageId: id, persistent: true, ...options };
      await new Promise((resolve) => channel.publish('orders', `${queue}.key`, Buffer.from(body), properties, resolve));
    },
    async rejectNext(queue: string) {
      await until(30_000, async () => {
        const message = await channel.get(queue);
        if (message) channel.reject(message, false);
        return Boolean(message);
      });
    },
    /** Makes real dead letters, in this order. */
    async kill(queue: string, messageIds: string[], options?: Options.Publish, body?: string | Buffer) {
      const before = await site.depth('dead');
      for (const id of messageIds) {
        await site.publish(queue, id, options, body);
        await site.rejectNext(queue);
      }
      if (type !== 'stream') await site.expectDepth('dead', before + messageIds.length);
    },
    /** Puts messages straight into `dead`, as an app that parks them does. */
    async park(messageIds: string[], headers: object) {
      for (const messageId of messageIds)
        channel.sendToQueue('dead', Buffer.from(messageId), { messageId, headers, persistent: true });
      await channel.waitForConfirms();
    },
    /** Empties a queue, once no client holds any of its messages. */
    async drain(queue: string) {
      let depth: Depth | undefined;
      await until(30_000, async () => {
        depth = (await workspace.depths([queue])).get(queue);
        return depth !== undefined && depth.total === depth.ready;
      });
      const messages: Message[] = [];
      const reader = await connection.channel();
      await reader.consume(queue, (message) => void messages.push(message!), { noAck: true });
      await until(30_000, () => messages.length >= depth!.total);
      await reader.close();
      return messages;
    },
    drainIds: async (queue: string) => (await site.drain(queue)).map(({ properties }) => properties.messageId),
    exchanges: async () => (await workspace.admin!.topology()).exchanges.map(({ name }) => name),
    /** A user with no tags. */
    async user({ configure = '.*', write = '.*' } = {}) {
      const name = `user-${uniqueName()}`;
      await evaluate(`U = <<"${name}">>, ok = rabbit_auth_backend_internal:add_user(U, <<"secret">>, U),
        ok = rabbit_auth_backend_internal:set_permissions(U, V, <<"${configure}">>, <<"${write}">>, <<".*">>, U), true`);
      const limited = { ...endpoint, username: name, password: 'secret' };
      return { endpoints: [limited], queue: 'dead', url: urlOf(limited) };
    },
  };
  await site.workQueue('work');
  return site;
}

export function diedIn(queue: string, secondsAgo = 0, reason = 'rejected') {
  const time = { '!': 'timestamp', value: Math.floor(Date.now() / 1000) - secondsAgo };
  return {
    'x-death': [
      { queue, reason, time, count: { '!': 'long', value: 1 }, exchange: 'orders', 'routing-keys': [`${queue}.key`] },
    ],
  };
}
