import { writeFileSync } from 'node:fs';
import { Command, Flags } from '@oclif/core';
import { choiceOf, lengthFlags, listFlag, parseCount, parseSize, shareFlag } from '../../src/cli/bench-flags.js';
import { brokerOptions } from '../../src/cli/broker-options.js';
import { deliverBench } from '../../src/cli/deliver-bench.js';
import { brokerFlags, durationFlag, jsonFlag, outputFlag, pageFlags } from '../../src/cli/flags.js';
import { withProgress } from '../../src/cli/progress.js';
import { BENCH_MODES, BENCH_QUEUE_TYPES } from '../../src/model/bench-result.js';

export default class BenchConfirms extends Command {
  static override summary = 'Measure what each confirm mode costs in throughput, latency and CPU.';
  static override description =
    'Each LIST is a comma list, and every combination becomes a row. Every row is audited: the queue must hold all that was confirmed.';

  static override examples = [
    '<%= config.bin %> <%= command.id %>',
    '<%= config.bin %> <%= command.id %> --mode batch,async --batch-size 10,100,1000 --size 256,4KiB --repeat 3',
    '<%= config.bin %> <%= command.id %> --rate 1000 --latency 2ms',
    '<%= config.bin %> <%= command.id %> --nack-rate 1% --messages 5000',
    '<%= config.bin %> <%= command.id %> --mode async --baseline before.json --tolerance 10%',
  ];

  static override flags = {
    mode: listFlag(choiceOf(BENCH_MODES), {
      summary: 'single, batch, async, tx (transactions) or none (unsafe). Default: single,batch,async.',
    }),
    'queue-type': listFlag(choiceOf(BENCH_QUEUE_TYPES), { summary: 'quorum or classic. Default: quorum.' }),
    size: listFlag(parseSize, { char: 's', summary: 'Body size, such as 16 or 4KiB. Default: 256.' }),
    'batch-size': listFlag(parseCount, { summary: 'Messages in a batch or a transaction. Default: 100.' }),
    window: listFlag(parseCount, {
      char: 'c',
      summary: 'Unconfirmed messages an async publisher may have. Default: 1000.',
    }),
    publishers: listFlag(parseCount, { char: 'x', summary: 'Publishers, each with its own connection. Default: 1.' }),
    ...lengthFlags('3s'),
    rate: Flags.integer({
      char: 'r',
      summary: 'Messages a second in all. Latency then counts from the intended send time.',
      helpValue: 'N',
    }),
    transient: Flags.boolean({ summary: 'Publish transient messages instead of persistent ones.' }),
    'confirm-timeout': durationFlag({ summary: 'Give up on a broker that is silent this long. Default: 30s.' }),
    'nack-rate': shareFlag({
      summary: 'Have the broker nack this share of messages, such as 1%.',
      helpGroup: 'failure',
    }),
    'callback-cost': durationFlag({ summary: 'Busy work for each confirm, such as 50us.', helpGroup: 'failure' }),
    latency: durationFlag({ summary: 'A network round trip to add, such as 2ms.', helpGroup: 'failure' }),
    'min-rate': Flags.integer({
      summary: 'Fail if a row is below N messages a second.',
      helpValue: 'N',
      helpGroup: 'gate',
    }),
    'max-p99': durationFlag({ summary: "Fail if a row's p99 latency is above this.", helpGroup: 'gate' }),
    baseline: Flags.string({
      summary: 'Fail if a row is slower than in this earlier --json output.',
      helpValue: 'FILE',
      helpGroup: 'gate',
    }),
    tolerance: shareFlag({
      summary: 'How much slower than the baseline still passes. Default: 10%.',
      helpGroup: 'gate',
      dependsOn: ['baseline'],
    }),
    csv: outputFlag({ summary: 'Write the rows as CSV.' }),
    hdr: outputFlag({ summary: "Write latencies in HdrHistogram's percentile format, one file a row." }),
    ...pageFlags,
    ...jsonFlag,
    ...brokerFlags,
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(BenchConfirms);
    const { benchConfirms } = await import('../../src/bench/confirms.js');
    const { confirmsCsv, confirmsHdr } = await import('../../src/report/bench-files.js');
    const { confirmsSheet } = await import('../../src/report/confirms-sheet.js');
    const options = {
      ...brokerOptions(flags),
      modes: flags.mode,
      queueTypes: flags['queue-type'],
      sizes: flags.size,
      batchSizes: flags['batch-size'],
      windows: flags.window,
      publishers: flags.publishers,
      durationMs: flags.duration,
      messages: flags.messages,
      warmupMs: flags.warmup,
      repeat: flags.repeat,
      rate: flags.rate,
      transient: flags.transient,
      confirmTimeoutMs: flags['confirm-timeout'],
      nackRate: flags['nack-rate'],
      callbackCostMs: flags['callback-cost'],
      latencyMs: flags.latency,
      minRate: flags['min-rate'],
      maxP99Ms: flags['max-p99'],
      baseline: flags.baseline,
      tolerance: flags.tolerance,
    };
    const result = await withProgress((progress) => benchConfirms(options, progress));
    if (flags.csv) writeFileSync(flags.csv, confirmsCsv(result));
    if (flags.hdr) for (const [path, text] of confirmsHdr(result, flags.hdr)) writeFileSync(path, text);
    await deliverBench(flags, result, confirmsSheet(result));
  }
}
