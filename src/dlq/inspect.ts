import type { Channel } from 'amqplib';
import type { Connection } from '../amqp/connection.js';
import type { QueueType } from '../model/dlq-results.js';
import { CannotRunError } from '../model/errors.js';

export const REFUSED = { access: 403, notFound: 404, locked: 405, precondition: 406 } as const;

/** What a queue was declared with. Policies are out of sight over AMQP. */
export interface Declaration {
  type: QueueType;
  /** True too where it is not known. */
  mayAutoDelete: boolean;
  arguments: Record<string, unknown>;
}

export interface Counts {
  messageCount: number;
  consumerCount: number;
}

export type Refusal = Error & { code: number };

/** Does one thing on a channel of its own. If the broker closes the channel over it, that refusal is the result. */
export async function attempt<T>(connection: Connection, work: (channel: Channel) => Promise<T>): Promise<T | Refusal> {
  const channel = await connection.channel();
  try {
    const result = await work(channel);
    await channel.close();
    return result;
  } catch (error) {
    if (!connection.isOpen || typeof (error as Refusal).code !== 'number') throw error;
    return error as Refusal;
  }
}

export function countsOf(connection: Connection, queue: string): Promise<Counts | Refusal> {
  return attempt(connection, (channel) => channel.checkQueue(queue));
}

export async function requireCounts(connection: Connection, queue: string): Promise<Counts> {
  const counts = await countsOf(connection, queue);
  if (!(counts instanceof Error)) return counts;
  if (/NOT_FOUND - (no queue|queue '.*' in vhost '.*' not found)/.test(counts.message))
    throw new CannotRunError('no-queue', `There is no queue "${queue}" in this vhost.`);
  throw new CannotRunError('queue-unavailable', `Cannot use the queue "${queue}": ${counts.message}`);
}

/**
 * A declare that differs from the queue is refused with the first difference, so each refusal gives one more fact.
 * Every declare here carries an invalid argument: were the queue deleted meanwhile, none could create it.
 */
export async function declarationOf(connection: Connection, queue: string): Promise<Declaration> {
  const flags = { durable: true, autoDelete: false };
  const learnt: Record<string, unknown> = {};

  /** Learns arguments until the broker names one of the `invalid` ones. */
  async function learnUpTo(invalid: Record<string, unknown>): Promise<Difference | undefined> {
    const options = { ...flags, arguments: { ...learnt, ...invalid } };
    const refusal = await attempt(connection, (channel) => channel.assertQueue(queue, options));
    const difference = refusal instanceof Error ? differenceIn(refusal.message) : undefined;
    if (!difference || difference.name in invalid) return difference;
    const { name, value } = difference;
    if (name === 'durable' && flags.durable) flags.durable = false;
    else if (name === 'auto_delete' && !flags.autoDelete) flags.autoDelete = true;
    else if (value === undefined || name in learnt) return difference;
    else learnt[name] = value;
    return learnUpTo(invalid);
  }

  const first = await learnUpTo({ 'x-expires': -1, 'x-dead-letter-exchange': -1, 'x-max-length-bytes': -1 });
  if (!first) return { type: 'unknown', mayAutoDelete: true, arguments: {} };
  const last = await learnUpTo({ 'x-queue-type': 'relcheck-probe' });
  const named = last?.name === 'x-queue-type' ? last.value : undefined;
  const type = TYPES.find((known) => known === named) ?? (named ? 'unknown' : typeByOrder(first, connection.version));
  if (named === 'quorum') {
    learnt['x-queue-type'] = named;
    await learnUpTo({ 'x-message-ttl': -1 }); // It is compared after x-delivery-limit.
  }
  return { type, mayAutoDelete: flags.autoDelete, arguments: learnt };
}

const TYPES = ['classic', 'quorum', 'stream'] as const;

interface Difference {
  name: string;
  /** Undefined where the queue has none, or the text was cut short: a refusal holds 255 bytes. */
  value: unknown;
}

function differenceIn(refusal: string): Difference | undefined {
  const name = /PRECONDITION_FAILED - inequivalent arg '([\w-]+)'/.exec(refusal)?.[1];
  if (!name) return undefined;
  const [, text, type = 'longstr'] =
    / but current is (?:the value )?'(.*?)'(?: of type '(\w+)')?"$/s.exec(refusal) ?? [];
  if (text === undefined || type === 'longstr') return { name, value: text };
  return { name, value: type === 'bool' ? text === 'true' : Number(text) };
}

/** A queue need not have x-queue-type. Since 3.10, though, each type begins its comparison with another argument. */
function typeByOrder({ name }: Difference, version: string): QueueType {
  if (!/^(3\.1\d|4)\./.test(version)) return 'unknown';
  const types: Record<string, QueueType> = {
    'x-expires': 'classic',
    'x-dead-letter-exchange': 'quorum',
    'x-max-length-bytes': 'stream',
  };
  return types[name] ?? 'unknown';
}
