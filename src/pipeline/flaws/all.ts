import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Policies } from '../policies.js';
import type { FlawName } from '../settings.js';
import { canPay } from '../shop/store.js';
import type { Arguments } from '../topology.js';
import { memoryOutbox } from './memory-outbox.js';

/** What a service does between two commits: a call to another service, say. */
const OTHER_WORK_MS = 10;

const atMostOnce = (args: Arguments): Arguments => ({ ...args, 'x-dead-letter-strategy': undefined });
const withoutDeadLetters = (args: Arguments): Arguments => ({
  ...atMostOnce(args),
  'x-dead-letter-exchange': undefined,
});

/** Mistakes that people really ship, each as the policies that it gets wrong. */
export const FLAWS: Record<FlawName, Partial<Policies>> = {
  transient: { queueType: 'classic', persistent: false },
  'no-confirms': { confirmMode: 'none' },
  'ignore-returns': { isSent: (outcome) => outcome === 'confirmed' || outcome === 'returned' },
  'ignore-nacks': { isSent: (outcome) => outcome === 'confirmed' || outcome === 'nacked' },
  'assume-ordered-confirms': { rowOf: (_, [oldest]) => oldest! },
  'new-id-on-retry': { messageId: () => randomUUID() },
  'no-reopen': { reopensChannel: false },
  'no-heartbeat': { heartbeat: 0 },

  'dual-write': {
    outbox: memoryOutbox,
    checkOut: (orders, store, outbox) => store.place(orders, () => {}).forEach(outbox.add),
  },
  'publish-before-commit': {
    outbox: memoryOutbox,
    async checkOut(orders, store, outbox) {
      orders.filter(canPay).forEach(outbox.add);
      while (!outbox.isDrained()) await sleep(1);
      store.place(orders, () => {});
    },
  },
  'no-sweep': { sweep() {} },

  'no-dedup': { applyOnce: (_, effect) => effect },
  'auto-ack': { autoAck: true },
  'dedup-before-effect': {
    maxAttempts: 1,
    applyOnce: (dedup, effect) => async (jobs) => {
      const fresh = dedup.claim(jobs);
      await sleep(OTHER_WORK_MS);
      effect(fresh);
    },
  },
  'dedup-after-effect': {
    applyOnce: (dedup, effect) => async (jobs) => {
      const fresh = [...new Map(jobs.filter(dedup.isNew).map((job) => [job.messageId, job])).values()];
      effect(fresh);
      await sleep(OTHER_WORK_MS);
      dedup.claim(fresh);
    },
  },
  'no-resubscribe': { resubscribes: false },

  'no-dlx': { workQueue: (args) => ({ ...withoutDeadLetters(args), 'x-message-ttl': undefined }) },
  'drop-head': {
    workQueue: (args) => ({ ...withoutDeadLetters(args), 'x-message-ttl': undefined, 'x-overflow': 'drop-head' }),
  },
  'ttl-no-dlx': { workQueue: withoutDeadLetters },
  'at-most-once-dlx': { workQueue: atMostOnce },
};
