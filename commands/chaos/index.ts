import { Args, Command } from '@oclif/core';
import { deliverReport } from '../../src/cli/deliver-report.js';
import { drillFlags, soakFlag } from '../../src/cli/drill-flags.js';
import { drillOptions } from '../../src/cli/drill-options.js';

export default class Chaos extends Command {
  static override summary = 'Run built-in drills, and account for every message.';
  static override description =
    'Exits 0 on a pass, 1 on a proven fail, 2 on bad usage, 3 if inconclusive, and 4 if it could not run.';
  static override strict = false;
  static override args = {
    drill: Args.string({ description: 'Names from `relcheck chaos list`, or all.', required: true, ignoreStdin: true }),
  };
  static override flags = { ...drillFlags, ...soakFlag };
  static override examples = [
    { description: 'Kill the broker under load.', command: 'relcheck chaos kill-broker' },
    { description: 'See a drill catch a bug.', command: 'relcheck chaos lost-acks --flaw no-dedup' },
    {
      description: 'Drill your own service in CI.',
      command: 'relcheck chaos all --app relcheck.yaml --junit relcheck.xml',
    },
  ];

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Chaos);
    const { runDrills } = await import('../../src/drill/drills.js');
    await deliverReport(flags, (progress) => runDrills(argv as string[], drillOptions(flags), progress));
  }
}
