import { SETTLED } from '../counts.js';
import { type Database, openDatabase } from '../database.js';
import { now, type Order } from '../order.js';
import type { BenchLoad, PipelineSettings } from '../settings.js';
import { ACCOUNTS_SCHEMA } from '../points/accounts.js';
import { customers } from './customers.js';
import type { Store } from './store.js';

/** The most orders that are placed and not yet applied, and so the most that the broker ever holds. */
const MAX_BACKLOG = 100_000;
const SMALLEST_LOAD = 100;
/** More than the pipeline moves. */
const FLAT_OUT_A_MS = 100;

/**
 * The load of `relcheck bench pipeline`: a warm-up, and then what is measured. Customers wait while every stage has
 * enough in hand, since a larger backlog would add to the window and not to the speed.
 */
export async function* benchLoad(
  shop: Database,
  store: Store,
  { relayBatch, prefetch, pollMs, commitBatch }: PipelineSettings,
  { warmupMs, durationMs, messages = Infinity, rate = Infinity, consumers }: BenchLoad,
): AsyncIterable<Order[]> {
  shop.exec('create table if not exists measured_from (at real)');
  const sinceOldestUnsent = `select coalesce((select max(number) from outbox) - (select min(number) from outbox where status <> 'sent') + 1, 0)`;
  const unsent = shop.prepare<[], number>(sinceOldestUnsent).pluck();
  const settled = openDatabase('points.db', ACCOUNTS_SCHEMA).prepare<[], number>(SETTLED).pluck();
  const load = Math.max(relayBatch, SMALLEST_LOAD);
  // While the relay rests, orders must still come in, and the consumers must not run dry.
  const duringPoll = Math.ceil(Math.min(rate / 1000, FLAT_OUT_A_MS) * pollMs);
  const inOutbox = 3 * load + (rate < Infinity ? duringPoll : 0);
  const inAll = Math.min(3 * load + duringPoll + 2 * prefetch * consumers, MAX_BACKLOG);
  const room = (): number => Math.min(inOutbox - unsent.get()!, inAll - store.placed() + settled.get()!);
  const demand = { rate, batch: Math.min(commitBatch, load), room };
  yield* customers({ ...demand, wanted: Infinity, forMs: warmupMs });
  shop.prepare('insert into measured_from values (?)').run(now());
  yield* customers({ ...demand, wanted: messages, forMs: durationMs });
}
