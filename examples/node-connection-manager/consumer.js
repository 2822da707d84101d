import amqp from 'amqp-connection-manager';
import { award } from './award.js';

const manager = amqp.connect(process.env.AMQP_URL, { reconnectTimeInSeconds: 0.05 });
const startOver = () => manager.isConnected() && manager.reconnect();

async function setup(channel) {
  let open = true;
  channel.on('close', () => (open = false));
  channel.on('error', startOver);
  await channel.prefetch(20);
  await channel.consume('points', (message) => {
    if (message === null) return startOver(); // The broker cancelled the consumer.
    // A tag means something only on its own channel. If that has closed, the message comes again.
    award(message).then(
      () => open && channel.ack(message),
      () => open && channel.nack(message, false, false),
    );
  });
}

manager.createChannel({ setup }).on('error', startOver);
