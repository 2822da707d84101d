// The producing service: it takes orders, relays its outbox, and ends when all is sent.
import { openDatabase } from './database.js';
import { names, policies, serve, settings } from './service.js';
import { benchLoad } from './shop/bench-load.js';
import { customers } from './shop/customers.js';
import { durableOutbox, OUTBOX_SCHEMA } from './shop/outbox.js';
import { Relay } from './shop/relay.js';
import { Store, STORE_SCHEMA } from './shop/store.js';

const database = openDatabase('shop.db', STORE_SCHEMA + OUTBOX_SCHEMA);
const store = new Store(database);
const outbox = policies.outbox(durableOutbox(database));
const relay = new Relay(outbox, names.orders, settings, policies);
const done = new AbortController();
let taking: Promise<void> | undefined;
let allTaken = false;

async function takeOrders(): Promise<void> {
  const wanted = Number(process.env.RELCHECK_MESSAGES) - store.placed();
  const load = settings.bench
    ? benchLoad(database, store, settings, settings.bench)
    : customers({ wanted, rate: Number(process.env.RELCHECK_RATE), batch: settings.commitBatch });
  for await (const orders of load) await policies.checkOut(orders, store, outbox);
  allTaken = true;
}

await serve(async (connection) => {
  // The doors open at the first connection. From then on orders are taken whatever becomes of the broker.
  taking ??= takeOrders();
  if ((await relay.run(connection, () => allTaken)) === 'drained') done.abort();
  else if (!policies.reopensChannel) await connection.closed;
}, done.signal);
database.close();
