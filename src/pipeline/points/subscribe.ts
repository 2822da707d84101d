import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Channel, ConsumeMessage } from 'amqplib';
import type { Connection } from '../../amqp/connection.js';

export interface Subscription {
  queue: string;
  prefetch: number;
  batch: number;
  autoAck: boolean;
  /** Settles every message of the batch. */
  handle(messages: ConsumeMessage[], channel: Channel): void | Promise<void>;
}

/** Hands over what has arrived, a batch at a time, until the channel closes or the broker cancels the consumer. */
export async function subscribe(
  connection: Connection,
  { queue, prefetch, batch, autoAck, handle }: Subscription,
): Promise<'closed' | 'cancelled'> {
  const channel = await connection.channel();
  const arrived: ConsumeMessage[] = [];
  let ending: 'closed' | 'cancelled' | undefined;
  let wake = (): void => {};
  channel.on('close', () => {
    ending = 'closed';
    wake();
  });
  await channel.prefetch(prefetch);
  const receive = (message: ConsumeMessage | null): void => {
    if (message) arrived.push(message);
    else ending = 'cancelled';
    wake();
  };
  await channel.consume(queue, receive, { noAck: autoAck });
  // After a cancel the deliveries in hand can still be acked. After a close the broker has them again.
  while (ending !== 'closed' && (arrived.length > 0 || !ending)) {
    if (arrived.length === 0) await new Promise<void>((resolve) => (wake = resolve));
    else await handleUnlessClosing(() => handle(arrived.splice(0, batch), channel));
    await nextTurn();
  }
  if (ending === 'closed') return ending;
  await channel.close();
  return 'cancelled';
}

/** An ack on a channel that is closing throws. Nothing is lost by that: the broker will deliver those messages again. */
async function handleUnlessClosing(handle: () => void | Promise<void>): Promise<void> {
  try {
    await handle();
  } catch (error) {
    if ((error as Error).name !== 'IllegalOperationError') throw error;
  }
}
