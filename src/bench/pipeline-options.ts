import type { BrokerOptions } from '../broker/options.js';
import { BENCH_QUEUE_TYPES, type Length } from '../model/bench-result.js';
import { DEDUP_KINDS, type PipelineCase, RELAY_MODES } from '../model/pipeline-result.js';
import { DEFAULTS } from '../pipeline/settings.js';
import { expectChoices, expectCounts, expectTime, lengthOf } from './limits.js';
import { combinations, refuseTooMany } from './sweep.js';

/** Each list is swept. */
export interface PipelineBenchOptions extends BrokerOptions, Partial<Length> {
  modes?: PipelineCase['mode'][];
  relayBatches?: number[];
  pollsMs?: number[];
  prefetches?: number[];
  consumers?: number[];
  commitBatches?: number[];
  dedups?: PipelineCase['dedup'][];
  queueTypes?: PipelineCase['queueType'][];
}

const DEFAULT_DURATION_MS = 2000;
const MAX_BATCH = 20_000;

export function planPipeline(options: PipelineBenchOptions): { settings: Length; cases: PipelineCase[] } {
  const { modes = [...RELAY_MODES], relayBatches = [DEFAULTS.relayBatch], pollsMs = [DEFAULTS.pollMs] } = options;
  const { prefetches = [DEFAULTS.prefetch], consumers = [1], commitBatches = [DEFAULTS.commitBatch] } = options;
  const { dedups = [DEFAULTS.dedup], queueTypes = [DEFAULTS.queueType] } = options;
  expectChoices('mode', modes, RELAY_MODES);
  expectChoices('dedup', dedups, DEDUP_KINDS);
  expectChoices('queue-type', queueTypes, BENCH_QUEUE_TYPES);
  expectCounts('relay-batch', relayBatches, 1, MAX_BATCH);
  expectCounts('commit-batch', commitBatches, 1, MAX_BATCH);
  expectCounts('prefetch', prefetches, 1, 65_535);
  expectCounts('consumers', consumers, 1, 32);
  for (const pollMs of pollsMs.length > 0 ? pollsMs : [NaN]) expectTime('poll', pollMs, 1, 10_000);
  const relays = [...new Set(modes)].flatMap((mode) =>
    combinations({ mode: [mode], relayBatch: mode === 'single' ? [1] : relayBatches }),
  );
  const groups = combinations({
    ...{ queueType: queueTypes, dedup: dedups, commitBatch: commitBatches },
    ...{ consumers, prefetch: prefetches, pollMs: pollsMs },
  });
  refuseTooMany(groups.length * relays.length);
  const cases = groups.flatMap((group) => relays.map((relay) => ({ ...relay, ...group })));
  return { settings: lengthOf(options, DEFAULT_DURATION_MS), cases };
}
