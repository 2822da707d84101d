import { Command, Flags } from '@oclif/core';
import { brokerOptions } from '../src/cli/broker-options.js';
import { deliverReport } from '../src/cli/deliver-report.js';
import { appFlag, outFlag, reportFlags } from '../src/cli/drill-flags.js';
import { brokerFlags, durationFlag, outputFlag, urlFlags } from '../src/cli/flags.js';

export default class Verify extends Command {
  static override summary = "Reconcile an app's ledgers, with no faults and no app started.";
  static override description = 'It only reads, unless given --repair, so it suits a cron job against live databases.';
  static override flags = {
    ...appFlag,
    grace: durationFlag({ summary: 'The wait before an id that looks wrong is read again. By default 10s.' }),
    'ids-out': outputFlag({ summary: 'Write every offending id, with its class, to this file.' }),
    repair: Flags.boolean({
      summary: "Hand the lost and stalled ids to the app file's repair command, and verify again.",
    }),
    run: Flags.string({
      summary: "The drill whose RELCHECK_DIR to read. By default the app's newest, if its ledgers use that.",
      helpValue: 'DIR',
    }),
    ...outFlag,
    ...reportFlags,
    queue: Flags.string({
      summary: 'With --url: a queue whose depth to look at, besides those that the app file names. Repeat it.',
      helpValue: 'NAME',
      helpGroup: 'broker',
      multiple: true,
      multipleNonGreedy: true,
    }),
    ...urlFlags,
    rabbitmq: brokerFlags.rabbitmq,
    'rabbitmq-home': brokerFlags['rabbitmq-home'],
  };
  static override examples = [
    'relcheck verify --app relcheck.yaml',
    {
      description: 'Call no id lost while it may still wait in a queue.',
      command: 'relcheck verify --url amqp://localhost --queue orders --grace 1m --ids-out offenders.tsv',
    },
    {
      description: 'Send again what the last drill of the built-in pipeline lost.',
      command: 'relcheck verify --app built-in --repair',
    },
  ];

  async run(): Promise<void> {
    const { flags } = await this.parse(Verify);
    const { app, run, out, repair, grace: graceMs, queue: queues, 'ids-out': idsOut } = flags;
    const { verify } = await import('../src/verify/verify.js');
    const options = { ...brokerOptions(flags), app, run, out, repair, graceMs, queues, idsOut };
    await deliverReport(flags, (progress) => verify(options, progress));
  }
}
