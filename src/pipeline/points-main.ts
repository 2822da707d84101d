// The consuming service: it awards points for each order once, and keeps dead letters in a failure table.
import type { Connection } from '../amqp/connection.js';
import { openDatabase } from './database.js';
import { ACCOUNTS_SCHEMA, awardPoints } from './points/accounts.js';
import { openDedup } from './points/dedup.js';
import { failureKeeper } from './points/failures.js';
import { subscribe } from './points/subscribe.js';
import { worker } from './points/worker.js';
import { names, policies, serve, settings } from './service.js';

const database = openDatabase('points.db', ACCOUNTS_SCHEMA);
const effect = awardPoints(database);
const applyOnce = policies.applyOnce(await openDedup(settings.dedup, database, effect), effect);
const pace = { prefetch: settings.prefetch, batch: settings.commitBatch };

async function awardOrders(connection: Connection): Promise<void> {
  const handle = worker(connection, names.retry, applyOnce, policies);
  const ending = await subscribe(connection, { ...pace, queue: names.work, autoAck: policies.autoAck, handle });
  if (!(ending === 'cancelled' ? policies.resubscribes : policies.reopensChannel)) await connection.closed;
}

function keepFailures(connection: Connection): Promise<unknown> {
  // Left in their queue, they can be sent back with `relcheck dlq redrive`.
  if (process.env.PIPELINE_DEAD_LETTERS === 'leave') return connection.closed;
  return subscribe(connection, { ...pace, queue: names.dead, autoAck: false, handle: failureKeeper(database) });
}

await serve(async (connection) => void (await Promise.race([awardOrders(connection), keepFailures(connection)])));
