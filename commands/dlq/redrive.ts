import { Command, Flags } from '@oclif/core';
import { queueArg, sourceFlags, sourceOptions } from '../../src/cli/dlq-options.js';
import { durationFlag } from '../../src/cli/flags.js';
import { withProgress } from '../../src/cli/progress.js';
import { EXIT } from '../../src/model/errors.js';
import { jsonText } from '../../src/model/text.js';

const filter = { helpGroup: 'filter' } as const;
const listFilter = { ...filter, multiple: true, multipleNonGreedy: true } as const;

export default class DlqRedrive extends Command {
  static override summary = 'Send dead letters back to the queues that they died in.';
  static override description =
    'A dry run unless given --yes. A message is removed only once its copy is confirmed. Exits 1 if one could not be moved.';
  static override examples = [
    '<%= config.bin %> dlq redrive orders.dead --url amqp://localhost',
    '<%= config.bin %> dlq redrive orders.dead --url amqp://localhost --yes --rate 200',
    '<%= config.bin %> dlq redrive orders.dead --url amqp://localhost --yes --reason rejected --newer-than 2h',
  ];
  static override args = queueArg;
  static override flags = {
    yes: Flags.boolean({ summary: 'Move the messages.' }),
    limit: Flags.integer({ summary: 'Move at most this many messages.', helpValue: 'N', min: 1 }),
    rate: Flags.integer({ summary: 'Move at most this many messages a second.', helpValue: 'N', min: 1 }),
    to: Flags.string({ summary: 'Send them to this queue instead.', helpValue: 'QUEUE' }),
    'allow-altered': Flags.boolean({
      summary: 'Where this user may not publish a user_id or a CC header as it is, move it to an x-original-* header.',
    }),
    reason: Flags.string({
      ...listFilter,
      summary: 'Only messages that died for this reason.',
      options: ['rejected', 'expired', 'maxlen', 'delivery_limit'],
    }),
    source: Flags.string({ ...listFilter, summary: 'Only messages that died in this queue.', helpValue: 'QUEUE' }),
    id: Flags.string({ ...listFilter, summary: 'Only the message with this message_id.', helpValue: 'ID' }),
    'older-than': durationFlag({ ...filter, summary: 'Only messages that died at least this long ago.' }),
    'newer-than': durationFlag({ ...filter, summary: 'Only messages that died less than this long ago.' }),
    ...sourceFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(DlqRedrive);
    const { redrive } = await import('../../src/dlq/redrive.js');
    const { formatRedrive } = await import('../../src/report/dlq-text.js');
    const options = {
      ...sourceOptions(args.queue, flags),
      dryRun: !flags.yes,
      limit: flags.limit,
      rate: flags.rate,
      to: flags.to,
      allowAltered: flags['allow-altered'],
      filter: {
        reasons: flags.reason,
        sources: flags.source,
        ids: flags.id,
        olderThanMs: flags['older-than'],
        newerThanMs: flags['newer-than'],
      },
    };
    const result = await withProgress((progress) => redrive({ ...options, progress }));
    this.log(flags.json ? jsonText(result) : formatRedrive(result));
    if (flags.yes && result.failed > 0) process.exitCode = EXIT.fail;
  }
}
