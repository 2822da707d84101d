import type { Interfaces } from '@oclif/core';
import { NODE_ACTIONS } from '../broker/broker.js';
import type { DrillOptions } from '../drill/options.js';
import { brokerOptions } from './broker-options.js';
import type { drillFlags } from './drill-flags.js';

export function drillOptions(flags: Interfaces.InferredFlags<typeof drillFlags> & { duration?: number }): DrillOptions {
  const { app, messages, seed, out, shard, listen, flaw, dedup } = flags;
  const commands = NODE_ACTIONS.map((action) => [action, flags[`${action}-cmd`]] as const);
  return {
    ...brokerOptions(flags),
    control: Object.fromEntries(commands.map(([action, given]) => [action, given?.length === 1 ? given[0] : given])),
    pipeline: { flaw, dedup, queueType: flags['queue-type'] },
    settleMs: flags.settle,
    durationMs: flags.duration,
    ...{ app, messages, seed, out, shard, listen },
  };
}
