import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { now, type Order } from '../order.js';
import { canPay, SKUS } from './store.js';

export interface Demand {
  /** How many orders should stand in the end. */
  wanted: number;
  /** A second. */
  rate: number;
  batch: number;
}

/** The load: batches of orders, of which `wanted` can be paid for. */
export async function* customers({ wanted, rate, batch }: Demand): AsyncIterable<Order[]> {
  const startedAt = performance.now();
  // No id is used twice, even after a restart.
  const series = Date.now().toString(36).slice(-6);
  for (let made = 0, attempt = 1; made < wanted;) {
    const due = Math.min(wanted, Math.ceil(((performance.now() - startedAt) / 1000) * rate));
    const orders: Order[] = [];
    for (; made < due && orders.length < batch; attempt++) {
      const order = {
        id: `o-${series}-${attempt}`,
        customer: attempt % 1000,
        sku: SKUS[attempt % SKUS.length]!,
        cents: 500 + (attempt % 97) * 25,
        placedAt: now(),
      };
      orders.push(order);
      if (canPay(order)) made++;
    }
    if (orders.length > 0) yield orders;
    await (made < due ? nextTurn() : sleep(4));
  }
}
