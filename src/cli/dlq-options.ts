import { Args, Flags, type Interfaces } from '@oclif/core';
import { endpointsOf } from '../broker/options.js';
import type { SourceOptions } from '../dlq/source.js';
import { UsageError } from '../model/errors.js';
import { brokerOptions } from './broker-options.js';
import { jsonFlag, urlFlags } from './flags.js';

export const queueArg = {
  queue: Args.string({ description: 'The dead-letter queue.', required: true, ignoreStdin: true }),
};

export const sourceFlags = {
  rotate: Flags.boolean({
    summary: 'Look into a quorum queue by copying each message to its tail. An interruption can leave duplicates.',
  }),
  force: Flags.boolean({ summary: 'Take messages from a quorum queue that drops one at its first requeue.' }),
  ...jsonFlag,
  ...urlFlags,
};

export function sourceOptions(queue: string, flags: Interfaces.InferredFlags<typeof sourceFlags>): SourceOptions {
  const endpoints = endpointsOf(brokerOptions(flags));
  if (endpoints.length === 0) throw new UsageError('bad-usage', 'Name the broker with --url, or with RELCHECK_URL.');
  return { endpoints, queue, rotate: flags.rotate, force: flags.force };
}
