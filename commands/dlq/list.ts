import { Command, Flags } from '@oclif/core';
import { queueArg, sourceFlags, sourceOptions } from '../../src/cli/dlq-options.js';
import { EXIT } from '../../src/model/errors.js';
import { jsonText } from '../../src/model/text.js';

export default class DlqList extends Command {
  static override summary = 'Show the depth of a dead-letter queue, and its messages by reason, source queue and age.';
  static override description = 'Looking loses nothing. Where it could, only the depth is shown, with the reason.';
  static override examples = [
    '<%= config.bin %> dlq list orders.dead --url amqp://localhost',
    '<%= config.bin %> dlq list orders.dead --url amqp://localhost --rotate --bodies',
    '<%= config.bin %> dlq list orders.dead --url amqp://localhost --limit 0 --max-depth 100',
  ];
  static override args = queueArg;
  static override flags = {
    'max-depth': Flags.integer({ summary: 'Exit 1 if the queue holds more messages.', helpValue: 'N', min: 0 }),
    limit: Flags.integer({
      summary: 'Read at most this many messages; 0 takes only the depth.',
      helpValue: 'N',
      min: 0,
      default: 100_000,
    }),
    bodies: Flags.boolean({ summary: 'Show the bodies of the first messages.' }),
    'max-bodies': Flags.integer({ summary: 'How many bodies --bodies shows.', helpValue: 'N', min: 1, default: 20 }),
    ...sourceFlags,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(DlqList);
    const { listDeadLetters } = await import('../../src/dlq/list.js');
    const { formatListing } = await import('../../src/report/dlq-text.js');
    const listing = await listDeadLetters({
      ...sourceOptions(args.queue, flags),
      limit: flags.limit,
      bodies: flags.bodies ? flags['max-bodies'] : 0,
      maxDepth: flags['max-depth'],
    });
    this.log(flags.json ? jsonText(listing) : formatListing(listing));
    if (listing.overMaxDepth) process.exitCode = EXIT.fail;
  }
}
