// node producer.js VERSION COUNT. The code is the same for both versions of the library.
// 3.2.1 takes each confirm to be for the oldest unconfirmed message, so after a reconnect it resends the wrong ones.
import { setTimeout as sleep } from 'node:timers/promises';
import { journal } from './journal.js';

const [version, count] = process.argv.slice(2);
const { default: amqp } = await import(`amqp-connection-manager-${version}`);
const [orders, sent] = [journal('orders'), journal('sent')];
const returned = new Set();

const manager = amqp.connect([process.env.AMQP_URL], { reconnectTimeInSeconds: 0.05 });
const wrapper = manager.createChannel({
  json: true,
  // A channel error has no listener, so it ends the process, and the next one takes up what is not yet sent.
  setup: async (channel) => channel.on('return', ({ properties }) => returned.add(properties.messageId)),
});

async function send(id) {
  const options = { messageId: id, persistent: true, mandatory: true };
  const confirmed = await wrapper.publish('orders', 'order.placed', { order: { id } }, options).then(
    () => true,
    () => false,
  );
  if (!returned.delete(id) && confirmed) return sent.add(id);
  await sleep(100);
  return send(id);
}

for (let number = 1; number <= count; number++) orders.add(`order-${number}`);
await Promise.all([...orders.ids].filter((id) => !sent.ids.has(id)).map(send));
process.exit(0);
