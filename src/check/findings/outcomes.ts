import { EVENT, isOwnClient } from '../../model/events.js';
import { IdSet } from '../../model/id-table.js';
import { CODE } from '../classify.js';
import { acksFirst } from './acks-first.js';
import { ackedBy } from './services.js';
import type { Detector, Suspicion } from './suspicion.js';

/** What the wire and the ledgers show together of how the app is built. */
export const outcomes: Detector = (facts) => {
  const { history, wire, classes, queues } = facts;
  const sole = (names: string[]): string | undefined => (new Set(names).size === 1 ? names[0] : undefined);
  const publisher = sole(
    history.lanes
      .filter(({ role, process }) => role === 'publish' && !isOwnClient(process))
      .map(({ process }) => process),
  );
  const pending = IdSet.of(history.listings.find(({ place }) => place === 'pending')?.ids ?? []);
  const suspicions: Suspicion[] = [
    {
      code: 'never-published',
      process: publisher,
      message:
        'Messages were accepted and never published: nothing that outlived the process said that they were still to be sent.',
      fix: 'Write each message to an outbox in the transaction that accepts it, and publish from there. If there is an outbox, name it as the pending ledger.',
      leadsTo: ['lost'],
      touches: (id) => !wire.crossed(id),
    },
    {
      code: 'published-not-committed',
      process: publisher,
      message: 'Messages were published and applied although what they announce was never committed.',
      fix: 'Publish only what is committed, from an outbox that the same transaction writes. If the app accepts a message only once it is confirmed, and its callers expect that a failed request may still take effect, set allow: [unexpected].',
      leadsTo: ['unexpected'],
      touches: (id) => wire.crossed(id),
    },
    {
      code: 'outbox-stuck',
      process: publisher,
      message: 'Rows are still in the outbox, and nothing is sending them.',
      fix: 'Have the relay reconnect, and sweep rows that were left in sending by a crash or a timeout.',
      leadsTo: ['stalled'],
      touches: (id) => pending.has(id),
    },
    {
      code: 'never-acked',
      message: 'Messages were delivered, and neither acked nor rejected.',
      fix: 'Settle every delivery on every path through the handler, errors included.',
      leadsTo: ['stalled'],
      touches: (id) => wire.has(id, EVENT.deliver) && !wire.has(id, EVENT.ack) && !wire.has(id, EVENT.requeue),
    },
  ];
  // A body that could not be read explains a missing effect, however often it was tried.
  const isPoisoned = (id: number): boolean =>
    history.plan.faults.some(({ poisons }, index) => poisons && wire.hits[index]!.has(id));
  for (const service of classes.services) {
    const { name, codes } = service;
    const isAcked = ackedBy(facts, name);
    const isEarly = acksFirst(facts, service, isAcked);
    const process = name || sole(queues.filter(({ role }) => role === 'work').flatMap(({ consumers }) => consumers));
    const who = process ?? 'The consumer';
    const ackedAndLost = (id: number): boolean => codes[id] === CODE.lost && isAcked(id);
    suspicions.push(
      {
        code: 'no-dedup',
        process,
        message: `${who} applied a message again when it came a second time, as RabbitMQ may always have it do.`,
        fix: 'Record the id in the same transaction as the effect, and skip an id that is there. The producer must keep that id when it sends again.',
        leadsTo: ['duplicated'],
        touches: (id) => codes[id] === CODE.duplicated && wire.cameAgain(id),
      },
      {
        code: 'dedup-before-effect',
        process,
        message: `${who} acked a message on its second delivery and never applied it, as if its id had been recorded before the effect was.`,
        fix: 'Commit the dedup record and the effect in one transaction.',
        leadsTo: ['lost'],
        touches: (id) => ackedAndLost(id) && !isEarly && !isPoisoned(id),
      },
      {
        code: 'ack-without-effect',
        process,
        message: `${who} acked a message that it never applied.`,
        fix: 'Ack only after the effect is committed, and reject what fails into a dead-letter exchange. If failures go to a table, name it as the parked ledger.',
        leadsTo: ['lost'],
        touches: (id) => ackedAndLost(id) && (isEarly || isPoisoned(id)),
      },
    );
  }
  return suspicions.map((suspicion) => ({ ...suspicion, onlyIfGuilty: true }));
};
