import type { Outbox, OutboxRow } from '../shop/outbox.js';

/** Retries as well as the real one does, and is gone when the process is. */
export function memoryOutbox(): Outbox {
  let waiting: { row: OutboxRow; dueAt: number }[] = [];
  let unsent = 0;
  return {
    add(order) {
      waiting.push({ row: { number: 0, orderId: order.id, body: JSON.stringify(order), refusals: 0 }, dueAt: 0 });
      unsent++;
    },
    advance(results, limit) {
      const retries = results.filter(({ status }) => status === 'pending');
      unsent -= results.length - retries.length;
      waiting = [...retries, ...waiting];
      const taken = new Set(waiting.filter(({ dueAt }) => dueAt <= Date.now()).slice(0, limit));
      waiting = waiting.filter((entry) => !taken.has(entry));
      return [...taken].map(({ row }) => row);
    },
    sweep() {},
    isDrained: () => unsent === 0,
  };
}
