import { unsigned } from '../../amqp/fields.js';
import { ARGUMENTS_AT, METHOD, withArguments } from '../../amqp/frames.js';
import { PRIVATE_PREFIX } from '../../model/topology.js';
import type { Packet } from '../../proxy/link.js';
import { idsOf } from '../../proxy/reading.js';
import { until } from '../../system/wait.js';
import { defineFault } from '../fault.js';
import { withExchange } from '../tools/divert.js';
import { hitInFlight } from '../tools/links.js';
import { alsoEveryReplica } from '../tools/replicas.js';

const NEVER_DELIVERED_TAG = 2 ** 47;

export const closeChannel = defineFault({
  name: 'close-channel',
  where: 'wire',
  summary:
    'The broker closes the channel and leaves the connection up: at a publish with 404, as for a missing exchange; at an ack with 406.',
  options: {},
  on: ['publish', 'ack'],
  everyReplica: true,
  probes: alsoEveryReplica,
  async inject(injection) {
    const first = injection.packet!;
    const { link, command } = first;
    const channel = link.session.channels.get(command.channel);
    injection.strike(
      `had the broker close a channel of ${link.client.process} with ${first.step === 'ack' ? 406 : 404}`,
    );
    hitInFlight(injection, [link]);
    injection.intercept((packet, pass) => {
      if (packet.link === link && packet.toBroker && packet.command.channel === command.channel)
        injection.hit(idsOf(packet));
      pass(packet.entries[0] === first.entries[0] && packet.step === first.step ? spoiled(packet) : packet);
    });
    // A queue's last deliveries can trail the close. They are requeued either way, but amqplib answers them by closing
    // the connection, and the reconnect would hide a client that never reopens a channel.
    injection.intercept((packet, pass) => {
      const isLate =
        packet.link === link &&
        packet.command.channel === command.channel &&
        !link.session.channels.has(command.channel);
      if (!isLate || packet.command.method !== METHOD.deliver) pass(packet);
    }, 'lasting');
    await until(5000, () => link.session.channels.get(command.channel) !== channel, 2);
  },
});

function spoiled(packet: Packet): Packet {
  if (packet.step === 'publish') return withExchange(packet, `${PRIVATE_PREFIX}missing`);
  const at = packet.command.start + ARGUMENTS_AT;
  return {
    ...packet,
    command: withArguments(packet.command, at, at + 9, Buffer.concat([unsigned(NEVER_DELIVERED_TAG, 8), Buffer.of(0)])),
  };
}
