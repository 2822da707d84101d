import type { ConsumeMessage } from 'amqplib';
import type { Database } from '../database.js';
import type { Subscription } from './subscribe.js';

/** Stores dead letters in the failure table, and only then acks them. */
export function failureKeeper(database: Database): Subscription['handle'] {
  const insert = database.prepare('insert or ignore into failures values (?, ?, ?)');
  const store = database.transaction((messages: ConsumeMessage[]) => {
    for (const { properties, content } of messages)
      insert.run(properties.correlationId, properties.headers?.['x-death']?.[0]?.reason, content);
  }).immediate;
  return (messages, channel) => {
    store(messages);
    channel.ack(messages.at(-1)!, true);
  };
}
