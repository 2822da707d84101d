import { join } from 'node:path';
import { Command, Flags } from '@oclif/core';
import { deliverReport, prepareFile } from '../src/cli/deliver-report.js';
import { drillFlags } from '../src/cli/drill-flags.js';
import { drillOptions } from '../src/cli/drill-options.js';
import { durationFlag } from '../src/cli/flags.js';
import { UsageError } from '../src/model/errors.js';

const DEFAULT_BUDGET_MS = 120_000;
const LONGEST_BUDGET_MS = 48 * 3_600_000;

export default class Hunt extends Command {
  static override summary = 'Search for a fault schedule that breaks the app, and shrink it to a scenario file.';
  static override flags = {
    budget: durationFlag({ summary: 'How long the hunt may take, shrinking included. By default 2m.' }),
    all: Flags.boolean({ summary: 'Go on after a failure, and report every distinct one.' }),
    jobs: Flags.integer({
      summary: "The most trials at once, where the app's state allows it. By default one more than there are cores.",
      helpValue: 'N',
      min: 1,
      max: 64,
    }),
    'max-trials': Flags.integer({ summary: 'End the search after this many trials.', helpValue: 'N', min: 1 }),
    save: Flags.string({ summary: 'Where scenario files are written. By default --out.', helpValue: 'DIR' }),
    ...drillFlags,
  };
  static override examples = [
    'relcheck hunt --app relcheck.yaml --budget 2m',
    {
      description: 'Watch it find a flaw of the built-in pipeline.',
      command: 'relcheck hunt --flaw dedup-after-effect',
    },
    {
      description: 'Every distinct failure, as files to commit.',
      command: 'relcheck hunt --all --budget 10m --save drills',
    },
    { description: 'The second of eight parts.', command: 'relcheck hunt --shard 2/8 --seed 7' },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Hunt);
    const { budget: budgetMs = DEFAULT_BUDGET_MS, all, jobs, save } = flags;
    if (budgetMs <= 0 || budgetMs > LONGEST_BUDGET_MS)
      throw new UsageError('bad-flag', '--budget must be above 0, and at most 48h.');
    if (save !== undefined) prepareFile('--save', join(save, 'scenario.yaml'));
    const [{ hunt }, { huntText }] = await Promise.all([
      import('../src/hunt/hunt.js'),
      import('../src/report/hunt-text.js'),
    ]);
    const options = { ...drillOptions(flags), budgetMs, all, jobs, save, maxTrials: flags['max-trials'] };
    await deliverReport(flags, (progress) => hunt(options, progress), huntText);
  }
}
