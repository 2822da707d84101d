import type { Channel, ConsumeMessage } from 'amqplib';
import type { Connection } from '../../amqp/connection.js';
import { type Outgoing, Publisher } from '../../amqp/publisher.js';
import { messageOf } from '../../model/errors.js';
import { parseOrder } from '../order.js';
import type { Policies } from '../policies.js';
import type { Dedup } from './dedup.js';
import type { Job } from './job.js';
import type { Subscription } from './subscribe.js';

/** x-death does not survive a republish on every version, so attempts are counted in a header of our own. */
const ATTEMPTS = 'x-attempts';

/** Applies a batch and only then acks it. What fails goes round the retry queue, and in the end to the dead letters. */
export function worker(
  connection: Connection,
  retryQueue: string,
  applyOnce: Dedup['applyOnce'],
  policies: Policies,
): Subscription['handle'] {
  return async (messages, channel) => {
    const failed = await apply(messages, applyOnce);
    if (policies.autoAck) return;
    if (failed.size === 0) return channel.ack(messages.at(-1)!, true);
    const toRetry: ConsumeMessage[] = [];
    for (const message of messages) {
      if (!failed.has(message)) channel.ack(message);
      else if (attemptsOf(message) < policies.maxAttempts) toRetry.push(message);
      else channel.reject(message, false);
    }
    if (toRetry.length > 0) await retryLater(connection, retryQueue, toRetry, channel);
  };
}

/** Gives the messages that failed. */
async function apply(messages: ConsumeMessage[], applyOnce: Dedup['applyOnce']): Promise<Set<ConsumeMessage>> {
  const failed = new Set<ConsumeMessage>();
  const jobs: Job[] = [];
  for (const message of messages) {
    try {
      jobs.push({ messageId: message.properties.messageId, order: parseOrder(message.content) });
    } catch {
      console.error(`cannot read ${message.properties.messageId}`);
      failed.add(message);
    }
  }
  try {
    await applyOnce(jobs);
    return failed;
  } catch (error) {
    console.error(`cannot award points: ${messageOf(error)}`);
    return new Set(messages);
  }
}

function attemptsOf({ properties }: ConsumeMessage): number {
  return Number(properties.headers?.[ATTEMPTS] ?? 0) + 1;
}

/** An original is acked only once the broker has confirmed its copy. */
async function retryLater(
  connection: Connection,
  queue: string,
  messages: ConsumeMessage[],
  channel: Channel,
): Promise<void> {
  const copied = new Set<ConsumeMessage>();
  const publisher = await Publisher.open<Outgoing & { original: ConsumeMessage }>(connection, {
    mode: 'async',
    limit: messages.length,
    timeoutMs: 5000,
    onOutcome: ({ original }, outcome) => void (outcome === 'confirmed' && copied.add(original)),
  });
  for (const original of messages) {
    const { messageId, correlationId } = original.properties;
    const options = {
      messageId,
      correlationId,
      persistent: true,
      mandatory: true,
      headers: { [ATTEMPTS]: attemptsOf(original) },
    };
    publisher.publish({ original, exchange: '', routingKey: queue, body: original.content, options });
  }
  await publisher.flush();
  for (const message of messages) {
    if (copied.has(message)) channel.ack(message);
    else channel.reject(message, true);
  }
  await publisher.close();
}
