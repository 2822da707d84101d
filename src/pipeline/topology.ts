import type { Connection } from '../amqp/connection.js';

export type Arguments = Record<string, string | number | undefined>;

export interface Names {
  orders: string;
  deadLetters: string;
  work: string;
  retry: string;
  dead: string;
}

export const ORDER_PLACED = 'order.placed';
const RETRY_DELAY_MS = 50;
/** An exchange then goes with its last queue. */
const UNUSED_FOR_MS = 600_000;
const HOUR_MS = 3_600_000;
/** No limit, in a spelling that means that on every version. */
const NO_DELIVERY_LIMIT = 1_000_000_000;

/** Unique to a run, since the broker may be somebody's own. */
export function namesFor(run: string | undefined): Names {
  const prefix = run ? `relcheck.${run}.` : '';
  return {
    orders: `${prefix}orders`,
    deadLetters: `${prefix}orders.dlx`,
    work: `${prefix}points`,
    retry: `${prefix}points.retry`,
    dead: `${prefix}points.dead`,
  };
}

export function objectNames(run: string): { queues: string[]; exchanges: string[] } {
  const { orders, deadLetters, work, retry, dead } = namesFor(run);
  return { queues: [work, retry, dead], exchanges: [orders, deadLetters] };
}

/** Both ends declare it all, so either may start first. `adjust` has the last word on the work queue. */
export async function declareTopology(
  connection: Connection,
  names: Names,
  queueType: string,
  adjust: (work: Arguments) => Arguments,
  expires: boolean,
): Promise<void> {
  const quorum = queueType === 'quorum';
  const base = {
    'x-queue-type': queueType,
    'x-delivery-limit': quorum ? NO_DELIVERY_LIMIT : undefined,
    'x-expires': expires ? UNUSED_FOR_MS : undefined,
  };
  // At-least-once dead-lettering falls back to at-most-once, silently, without reject-publish.
  const deadLettering = {
    ...base,
    'x-overflow': 'reject-publish',
    'x-dead-letter-strategy': quorum ? 'at-least-once' : undefined,
  };
  const work = adjust({
    ...deadLettering,
    'x-dead-letter-exchange': names.deadLetters,
    'x-delivery-limit': quorum ? 100 : undefined,
    'x-max-length': 50_000_000,
    'x-message-ttl': 24 * HOUR_MS,
  });
  const retry = {
    ...deadLettering,
    'x-dead-letter-exchange': '',
    'x-dead-letter-routing-key': names.work,
    'x-message-ttl': RETRY_DELAY_MS,
  };
  const channel = await connection.channel();
  await channel.assertExchange(names.orders, 'direct', { autoDelete: expires });
  await channel.assertExchange(names.deadLetters, 'fanout', { autoDelete: expires });
  await channel.assertQueue(names.dead, { arguments: base });
  await channel.bindQueue(names.dead, names.deadLetters, '');
  await channel.assertQueue(names.work, { arguments: work });
  await channel.assertQueue(names.retry, { arguments: retry });
  await channel.bindQueue(names.work, names.orders, ORDER_PLACED);
  await channel.close();
}
