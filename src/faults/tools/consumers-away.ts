import { FieldReader, shortString } from '../../amqp/fields.js';
import { METHOD, methodCommand, withArguments } from '../../amqp/frames.js';
import type { Injection } from '../fault.js';

const CANCEL_NO_WAIT = 1;
const CONSUME_NO_WAIT = 8;

/**
 * Has the broker stop delivering from these queues until the result is called, as if their consumers were busy.
 * Neither request has a reply, so the clients notice nothing.
 */
export function sendConsumersAway({ proxy }: Injection, queues: string[]): () => void {
  const returns: (() => void)[] = [];
  for (const link of proxy.links) {
    for (const [number, channel] of link.session.channels) {
      for (const consumer of channel.consuming.consumers.values()) {
        if (!queues.includes(consumer.queue)) continue;
        const tag = shortString(consumer.tag);
        link.up.write(methodCommand(number, METHOD.cancel, tag, Buffer.of(CANCEL_NO_WAIT)));
        returns.push(() => {
          if (
            link.session.channels.get(number) !== channel ||
            channel.consuming.consumers.get(consumer.tag) !== consumer
          )
            return;
          const fields = FieldReader.argumentsOf(consumer.request).skip(2);
          const from = fields.at;
          const flags = Buffer.of(fields.skipShortString().skipShortString().octet() | CONSUME_NO_WAIT);
          link.up.write(
            withArguments(consumer.request, from, fields.at, Buffer.concat([shortString(consumer.queue), tag, flags])),
          );
        });
      }
    }
  }
  return () => returns.forEach((comeBack) => comeBack());
}
