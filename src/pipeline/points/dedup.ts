import type { Database } from '../database.js';
import type { PipelineSettings } from '../settings.js';
import type { Effect, Job } from './job.js';

export const DEDUP_SCHEMA = 'create table if not exists processed (message_id text primary key) without rowid;';

export interface Dedup {
  /** Has the effect for each job that has not had it. If it throws, none of them has. */
  applyOnce(jobs: Job[]): void | Promise<void>;
  /** Records the jobs, and gives those that were new. */
  claim(jobs: Job[]): Job[];
  isNew(job: Job): boolean;
}

export async function openDedup(kind: PipelineSettings['dedup'], database: Database, effect: Effect): Promise<Dedup> {
  const table = dedupTable(database, effect);
  if (kind === 'table') return table;
  if (kind === 'business-key') {
    // The effect's own row refuses a second copy, whatever the message's id.
    database.exec('create unique index if not exists one_award_an_order on points (order_id)');
    return { ...table, applyOnce: effect };
  }
  const { redisDedup } = await import('./redis-dedup.js');
  return { ...table, applyOnce: await redisDedup(effect) };
}

/** The dedup row and the effect commit together, or not at all. */
function dedupTable(database: Database, effect: Effect): Dedup {
  database.exec(DEDUP_SCHEMA);
  const insert = database.prepare('insert or ignore into processed values (?)');
  const find = database.prepare('select 1 from processed where message_id = ?');
  const keepNew = (jobs: Job[]): Job[] => jobs.filter(({ messageId }) => insert.run(messageId).changes === 1);
  return {
    applyOnce: database.transaction((jobs: Job[]) => effect(keepNew(jobs))).immediate,
    claim: database.transaction(keepNew).immediate,
    isNew: ({ messageId }) => find.get(messageId) === undefined,
  };
}
