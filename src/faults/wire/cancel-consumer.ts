import { FieldReader, shortString, unsigned } from '../../amqp/fields.js';
import { type Command, METHOD, methodCommand } from '../../amqp/frames.js';
import { until } from '../../system/wait.js';
import { defineFault, Moot } from '../fault.js';
import { hitInFlight } from '../tools/links.js';
import { alsoEveryReplica } from '../tools/replicas.js';

const REQUEUE = 1;

export const cancelConsumer = defineFault({
  name: 'cancel-consumer',
  where: 'wire',
  summary: 'The broker cancels the consumer, as when its queue is deleted or moves. Unacked deliveries stay valid.',
  options: {},
  on: ['deliver'],
  everyReplica: true,
  probes: alsoEveryReplica,
  async inject(injection) {
    const { link, command } = injection.packet!;
    const { consuming } = link.session.channels.get(command.channel)!;
    const consumer = consuming.consumerOf(command);
    if (!consumer) throw new Moot(`${link.client.process} polls with basic.get, and has no consumer to cancel`);
    if (!consuming.consumers.has(consumer.tag)) return;
    const cancel = (noWait: number): Command =>
      methodCommand(command.channel, METHOD.cancel, shortString(consumer.tag), Buffer.of(noWait));
    injection.strike(`cancelled the consumer of ${link.client.process} on ${consumer.queue}`);
    hitInFlight(injection, [link]);
    const stop = injection.intercept((packet, pass) => {
      if (packet.link !== link || packet.command.channel !== command.channel) return pass(packet);
      // What the broker sent meanwhile goes back to the queue. Else a burst would leave a dead consumer nothing to miss.
      if (packet.command !== command && !consumer.autoAck && consuming.consumerOf(packet.command) === consumer) {
        const { tag } = packet.entries[0]!;
        consuming.unacked.delete(tag);
        return link.up.write(methodCommand(command.channel, METHOD.reject, unsigned(tag, 8), Buffer.of(REQUEUE)));
      }
      const isReply = packet.command.method === METHOD.cancelOk;
      if (!isReply || FieldReader.argumentsOf(packet.command).shortString() !== consumer.tag) return pass(packet);
      stop();
      consuming.end(consumer.tag, 'the broker cancelled it');
      // A real broker does not tell a client that has not asked to be told.
      if (link.understandsCancel) pass({ ...packet, command: cancel(1) });
    }, 'lasting');
    link.up.write(cancel(0));
    await until(5000, () => !consuming.consumers.has(consumer.tag), 2);
  },
});
