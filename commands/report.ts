import { Args, Command } from '@oclif/core';
import { deliverReport } from '../src/cli/deliver-report.js';
import { reportFlags } from '../src/cli/drill-flags.js';

export default class Report extends Command {
  static override summary = 'Report stored runs, or the shards of a job, as one result.';
  static override description =
    'Each run is judged again from its history. A missing or unfinished shard is inconclusive, and so is a damaged run among others.';
  static override strict = false;
  static override args = {
    dir: Args.string({ description: 'Run folders, or folders that hold runs.', required: true, ignoreStdin: true }),
  };
  static override flags = reportFlags;
  static override examples = [
    { description: 'All stored runs as one page.', command: 'relcheck report .relcheck --html report.html' },
    {
      description: 'Join the shards of a CI job.',
      command: 'relcheck report shards/ --junit relcheck.xml --markdown "$GITHUB_STEP_SUMMARY"',
    },
  ];

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Report);
    const { storedReport } = await import('../src/join/stored-report.js');
    await deliverReport(flags, async () => storedReport(argv as string[]));
  }
}
