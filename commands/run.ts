import { Args, Command } from '@oclif/core';
import { deliverReport } from '../src/cli/deliver-report.js';
import { drillFlags, soakFlag } from '../src/cli/drill-flags.js';
import { drillOptions } from '../src/cli/drill-options.js';

export default class Run extends Command {
  static override summary = 'Run scenario files.';
  static override strict = false;
  static override args = {
    path: Args.string({ description: 'Scenario files, or folders of them.', required: true, ignoreStdin: true }),
  };
  static override flags = { ...drillFlags, ...soakFlag };
  static override examples = [
    'relcheck run lost-ack.yaml',
    {
      description: 'The second of four parts of a folder.',
      command: 'relcheck run drills/ --app relcheck.yaml --shard 2/4',
    },
    { description: 'A soak.', command: 'relcheck run lost-ack.yaml --duration 1h' },
  ];

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Run);
    const { runScenarios } = await import('../src/drill/drills.js');
    await deliverReport(flags, (progress) => runScenarios(argv as string[], drillOptions(flags), progress));
  }
}
