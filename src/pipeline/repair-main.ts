// The repair command: it sends the orders named on stdin from the outbox again. The drill that lost them is over, so it
// also runs the consumer, until they have arrived.
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase } from './database.js';
import { ACCOUNTS_SCHEMA } from './points/accounts.js';
import { DEDUP_SCHEMA } from './points/dedup.js';
import { names, policies, serve, settings } from './service.js';
import { durableOutbox, OUTBOX_SCHEMA } from './shop/outbox.js';
import { Relay } from './shop/relay.js';

const PATIENCE_MS = 30_000;
const GIVEN = '(select value from json_each(?))';

const wanted = (await text(process.stdin)).split('\n').filter(Boolean);
const shop = openDatabase('shop.db', OUTBOX_SCHEMA);
const points = openDatabase('points.db', ACCOUNTS_SCHEMA + DEDUP_SCHEMA);

const reopened = shop
  .prepare(
    `update outbox set status = 'pending', refusals = 0, due_at = 0 where order_id in ${GIVEN} returning order_id`,
  )
  .pluck()
  .all(JSON.stringify(wanted));
const orders = JSON.stringify(reopened);
// A key with no effect would have the order skipped again, and an effect with no key would have it applied twice.
points.transaction(() => {
  points.prepare(`delete from processed where message_id in ${GIVEN}`).run(orders);
  points.prepare(`insert or ignore into processed select order_id from points where order_id in ${GIVEN}`).run(orders);
})();

const outbox = durableOutbox(shop);
const relay = new Relay(outbox, names.orders, settings, policies);
const sent = new AbortController();
void import('./points-main.js');
void serve(async (connection) => {
  if ((await relay.run(connection, () => true)) === 'drained') sent.abort();
}, sent.signal);

const awarded = points.prepare<[string], number>(`select count(*) from processed where message_id in ${GIVEN}`).pluck();
for (let arrived = 0, movedAt = Date.now(); arrived < reopened.length || !sent.signal.aborted;) {
  await sleep(50 + reopened.length / 100);
  const before = arrived;
  arrived = awarded.get(orders)!;
  if (arrived > before) movedAt = Date.now();
  if (Date.now() - movedAt > PATIENCE_MS) fail(`${reopened.length - arrived} of the orders did not arrive`);
}
if (reopened.length < wanted.length) fail(`the outbox has no row for ${wanted.length - reopened.length} of the orders`);
process.exit(0);

function fail(cause: string): never {
  console.error(cause);
  process.exit(1);
}
