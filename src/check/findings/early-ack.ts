import { EVENT, isOwnClient, visitEvents } from '../../model/events.js';
import type { History } from '../../model/history.js';
import { IdSet } from '../../model/id-table.js';
import type { Detector } from './suspicion.js';

/** A process that passes messages on, and acks the input before the broker has confirmed the output. */
export const earlyAck: Detector = ({ history }) => {
  const processes = (role: string): Set<string> =>
    new Set(history.lanes.filter((lane) => lane.role === role).map(({ process }) => process));
  const consumers = processes('consume');
  return [...processes('publish')]
    .filter((process) => consumers.has(process) && !isOwnClient(process))
    .flatMap((process) => {
      const early = ackedEarly(history, process);
      const [first] = early;
      if (first === undefined) return [];
      return {
        code: 'ack-before-confirm',
        process,
        message: `${process} acked "${history.ids.text(first)}" before the message that it published for it was confirmed. A failure in between loses both.`,
        fix: 'Publish, wait for the confirm, and only then ack the input.',
        leadsTo: ['lost' as const],
        touches: (id: number) => early.has(id),
      };
    });
};

function ackedEarly({ lanes, events }: History, process: string): IdSet {
  const [delivered, published, confirmed, acked] = [new IdSet(), new IdSet(), new IdSet(), new IdSet()];
  const unconfirmedAtAck = new IdSet();
  const aheadOfConfirms = new IdSet();
  // Where the output has an id of its own, only the counts can tell.
  const others = { published: 0, confirmed: 0 };
  visitEvents(events(), (kind, id, source) => {
    if (kind >= EVENT.hit || lanes[source]!.process !== process) return;
    if (kind === EVENT.deliver || kind === EVENT.redeliver) delivered.add(id);
    else if (kind === EVENT.publish) {
      if (delivered.has(id)) published.add(id);
      else if (delivered.size > 0) others.published++;
    } else if (kind === EVENT.confirm) {
      if (published.has(id)) confirmed.add(id);
      else others.confirmed++;
    } else if (kind === EVENT.ack && acked.add(id)) {
      if (!confirmed.has(id)) unconfirmedAtAck.add(id);
      if (acked.size > others.confirmed) aheadOfConfirms.add(id);
    }
  });
  const sameId = IdSet.of([...unconfirmedAtAck].filter((id) => published.has(id)));
  return sameId.size > 0 || others.published < acked.size ? sameId : aheadOfConfirms;
}
