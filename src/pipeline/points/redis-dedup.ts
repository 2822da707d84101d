import { createClient } from '@redis/client';
import type { Effect, Job } from './job.js';

const KEY_LIFETIME_SECONDS = '86400';

/**
 * SET NX, and then the effect. No transaction spans the two stores, so a crash between them loses the effect, and a
 * Redis that comes back empty lets duplicates through.
 */
export async function redisDedup(effect: Effect): Promise<(jobs: Job[]) => Promise<void>> {
  const socket = { host: '127.0.0.1', port: Number(process.env.RELCHECK_PORT), reconnectStrategy: 50 };
  const redis = await createClient({ socket })
    .on('error', () => {})
    .connect();
  const claim = (key: string): Promise<unknown> =>
    redis.sendCommand(['SET', key, '1', 'NX', 'EX', KEY_LIFETIME_SECONDS]);
  return async (jobs) => {
    const claims = await Promise.all(jobs.map(({ messageId }) => claim(messageId)));
    const fresh = jobs.filter((_, index) => claims[index] !== null);
    try {
      effect(fresh);
    } catch (error) {
      await redis.del(fresh.map(({ messageId }) => messageId));
      throw error;
    }
  };
}
