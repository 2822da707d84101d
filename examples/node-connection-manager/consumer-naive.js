// The library's own way to consume. It has two traps:
// - the wrapper opens a new channel only with a new connection, so a channel error ends the consumer for good;
// - wrapper.ack() uses whichever channel is open now, so after a reconnect it acks old tags: a channel error.
import amqp from 'amqp-connection-manager';
import { award } from './award.js';

const manager = amqp.connect(process.env.AMQP_URL, { reconnectTimeInSeconds: 0.05 });
const wrapper = manager.createChannel({ setup: (channel) => channel.on('error', console.error) });

await wrapper.consume(
  'points',
  (message) =>
    award(message).then(
      () => wrapper.ack(message),
      () => wrapper.nack(message, false, false),
    ),
  { prefetch: 20 },
);
