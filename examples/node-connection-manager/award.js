import { setTimeout as sleep } from 'node:timers/promises';
import { journal } from './journal.js';

const points = journal('points');

/** Awards an order's points, once however often it is called. */
export async function award(message) {
  const { order } = JSON.parse(message.content);
  await sleep(500); // A call to some slow service.
  points.add(order.id);
}
