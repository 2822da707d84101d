import type { ConfirmMode } from '../amqp/publisher.js';
import type { Length } from '../model/bench-result.js';
import { DEDUP_KINDS } from '../model/pipeline-result.js';

export const FLAW_NAMES = [
  'transient',
  'no-confirms',
  'ignore-returns',
  'ignore-nacks',
  'assume-ordered-confirms',
  'new-id-on-retry',
  'no-reopen',
  'no-heartbeat',
  'dual-write',
  'publish-before-commit',
  'no-sweep',
  'no-dedup',
  'auto-ack',
  'dedup-before-effect',
  'dedup-after-effect',
  'no-resubscribe',
  'no-dlx',
  'drop-head',
  'ttl-no-dlx',
  'at-most-once-dlx',
] as const;
export type FlawName = (typeof FLAW_NAMES)[number];

export const QUEUE_TYPES = ['quorum', 'classic'] as const;
export { DEDUP_KINDS };

export interface BenchLoad extends Length {
  consumers: number;
}

export interface PipelineSettings {
  flaw?: FlawName;
  queueType: (typeof QUEUE_TYPES)[number];
  dedup: (typeof DEDUP_KINDS)[number];
  confirmMode: ConfirmMode;
  /** The most outbox rows that the relay has in flight. */
  relayBatch: number;
  /** How long the relay rests when the outbox is empty. */
  pollMs: number;
  prefetch: number;
  /** The most orders or messages in one commit. */
  commitBatch: number;
  /** In a benchmark: this is the load, and the queues expire. */
  bench?: BenchLoad;
}

export const DEFAULTS: PipelineSettings = {
  queueType: 'quorum',
  dedup: 'table',
  confirmMode: 'async',
  relayBatch: 2000,
  pollMs: 2,
  prefetch: 2000,
  commitBatch: 1000,
};

export function settingsFromEnvironment(): PipelineSettings {
  return { ...DEFAULTS, ...JSON.parse(process.env.PIPELINE_SETTINGS ?? '{}') };
}
