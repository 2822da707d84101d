export interface Order {
  id: string;
  customer: number;
  sku: string;
  cents: number;
  /** Milliseconds since 1970. */
  placedAt: number;
}

/** Throws on a body that is not an order. */
export function parseOrder(body: Buffer): Order {
  const order = JSON.parse(body.toString()) as Order;
  if (typeof order.id !== 'string' || typeof order.cents !== 'number') throw new Error('not an order');
  return order;
}

export function now(): number {
  return performance.timeOrigin + performance.now();
}
