import { writeFileSync } from 'node:fs';
import { Command, Flags } from '@oclif/core';
import { choiceOf, lengthFlags, listFlag, parseCount } from '../../src/cli/bench-flags.js';
import { brokerOptions } from '../../src/cli/broker-options.js';
import { deliverBench } from '../../src/cli/deliver-bench.js';
import { brokerFlags, jsonFlag, outputFlag, pageFlags, parseTime } from '../../src/cli/flags.js';
import { withProgress } from '../../src/cli/progress.js';
import { BENCH_QUEUE_TYPES } from '../../src/model/bench-result.js';
import { DEDUP_KINDS, RELAY_MODES } from '../../src/model/pipeline-result.js';

export default class BenchPipeline extends Command {
  static override summary = 'Measure the built-in pipeline from an order to its effect: throughput and the window.';
  static override description =
    'Each LIST is a comma list, and every combination becomes a row. Every row is verified: each order must be applied exactly once.';

  static override examples = [
    'relcheck bench pipeline',
    'relcheck bench pipeline --mode async --dedup table,business-key,redis --repeat 3',
    'relcheck bench pipeline --mode async --rate 1000 --poll 2ms,50ms,500ms',
    'relcheck bench pipeline --mode async --prefetch 1,100,2000 --consumers 1,2',
  ];

  static override flags = {
    mode: listFlag(choiceOf(RELAY_MODES), {
      summary: 'How the relay waits for confirms. Default: single,batch,async.',
    }),
    'relay-batch': listFlag(parseCount, { summary: 'Outbox rows that may await a confirm. Default: 2000.' }),
    poll: listFlag(parseTime, { summary: 'How long the relay rests when the outbox is empty. Default: 2ms.' }),
    prefetch: listFlag(parseCount, { char: 'q', summary: 'Unacked messages for each consumer. Default: 2000.' }),
    consumers: listFlag(parseCount, { char: 'y', summary: 'Consumer processes. Default: 1.' }),
    'commit-batch': listFlag(parseCount, { summary: 'The most orders in one database commit. Default: 1000.' }),
    dedup: listFlag(choiceOf(DEDUP_KINDS), { summary: 'table, business-key or redis. Default: table.' }),
    'queue-type': listFlag(choiceOf(BENCH_QUEUE_TYPES), { summary: 'quorum or classic. Default: quorum.' }),
    ...lengthFlags('2s'),
    rate: Flags.integer({ char: 'r', summary: 'Orders a second. By default as many as it takes.', helpValue: 'N' }),
    csv: outputFlag({ summary: 'Write the rows as CSV.' }),
    ...pageFlags,
    ...jsonFlag,
    ...brokerFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(BenchPipeline);
    const { benchPipeline } = await import('../../src/bench/pipeline.js');
    const { pipelineCsv } = await import('../../src/report/bench-files.js');
    const { pipelineSheet } = await import('../../src/report/pipeline-sheet.js');
    const { consumers, messages, repeat, rate, duration: durationMs, warmup: warmupMs } = flags;
    const options = {
      ...brokerOptions(flags),
      ...{ consumers, messages, repeat, rate, durationMs, warmupMs },
      modes: flags.mode,
      relayBatches: flags['relay-batch'],
      pollsMs: flags.poll,
      prefetches: flags.prefetch,
      commitBatches: flags['commit-batch'],
      dedups: flags.dedup,
      queueTypes: flags['queue-type'],
    };
    const result = await withProgress((progress) => benchPipeline(options, progress));
    if (flags.csv) writeFileSync(flags.csv, pipelineCsv(result));
    await deliverBench(flags, result, pipelineSheet(result));
  }
}
