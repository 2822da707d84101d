import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { now, type Order } from '../order.js';
import { canPay, SKUS } from './store.js';

export interface Demand {
  /** How many orders should stand in the end. */
  wanted: number;
  /** The shop closes after this long, whatever is still wanted. */
  forMs?: number;
  /** A second. */
  rate: number;
  batch: number;
  /** How many more orders the shop will take for now. */
  room?(): number;
}

const TICK_MS = 4;
/** No id is used twice, even after a restart. */
const SERIES = Date.now().toString(36).slice(-6);
let attempt = 0;

/** The load: batches of orders, of which `wanted` can be paid for. */
export async function* customers(demand: Demand): AsyncIterable<Order[]> {
  const { wanted, forMs = Infinity, rate, batch, room = () => Infinity } = demand;
  const startedAt = now();
  for (let made = 0, free = 0; made < wanted && now() - startedAt < forMs;) {
    const due = Math.min(wanted, 1 + Math.floor(((now() - startedAt) / 1000) * rate || 0));
    const size = Math.min(batch, due - made);
    if (free < size) free = room();
    const isHeldUp = free < size;
    const orders: Order[] = [];
    while (!isHeldUp && orders.length < batch && made < due) {
      // An order that is held up counts from when it was due, so that a stall cannot hide.
      const latest = rate < Infinity ? startedAt + (made / rate) * 1000 + TICK_MS : Infinity;
      orders.push(nextOrder(Math.min(now(), latest)));
      if (canPay(orders.at(-1)!)) made++;
    }
    free -= orders.length;
    if (orders.length > 0) yield orders;
    await (isHeldUp ? sleep(1) : made < due ? nextTurn() : sleep(TICK_MS));
  }
}

function nextOrder(placedAt: number): Order {
  attempt++;
  return {
    id: `o-${SERIES}-${attempt}`,
    customer: attempt % 1000,
    sku: SKUS[attempt % SKUS.length]!,
    cents: 500 + (attempt % 97) * 25,
    placedAt,
  };
}
