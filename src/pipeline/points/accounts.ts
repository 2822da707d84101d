import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../database.js';
import { now } from '../order.js';
import type { Effect, Job } from './job.js';

export const ACCOUNTS_SCHEMA = `
  create table if not exists points (
    order_id text not null, customer integer not null, points integer not null, placed_at real not null, applied_at real not null
  );
  create table if not exists failures (order_id text primary key, reason text, body blob) without rowid;
`;

/** Stands for a service that awarding points depends on. It is down while this file exists. */
const DOWNSTREAM_DOWN = join(process.env.RELCHECK_DIR!, 'downstream.down');
/** How long that service takes over a batch. */
const DOWNSTREAM_MS = Number(process.env.PIPELINE_DOWNSTREAM_MS ?? 0);
const sleeper = new Int32Array(new SharedArrayBuffer(4));

/** The effect. It joins the caller's transaction, if there is one. */
export function awardPoints(database: Database): Effect {
  const insert = database.prepare('insert into points values (?, ?, ?, ?, ?) on conflict do nothing');
  return database.transaction((jobs: Job[]) => {
    if (jobs.length === 0) return;
    if (existsSync(DOWNSTREAM_DOWN)) throw new Error('the downstream service is down');
    if (DOWNSTREAM_MS > 0) Atomics.wait(sleeper, 0, 0, DOWNSTREAM_MS);
    for (const { order } of jobs)
      insert.run(order.id, order.customer, Math.floor(order.cents / 100), order.placedAt, now());
  }).immediate;
}
