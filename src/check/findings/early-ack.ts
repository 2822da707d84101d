import { EVENT, isOwnClient, stateOf, visitEvents } from '../../model/events.js';
import { IdSet, NO_ID } from '../../model/id-table.js';
import { reachableQueues } from '../../model/topology.js';
import type { Facts } from '../facts.js';
import { relaysIn } from './relays.js';
import type { Detector } from './suspicion.js';

interface EarlyAcks {
  /** An id that shows the habit. */
  example: number | undefined;
  touches(id: number): boolean;
}

/** A process that passes messages on, and acks the input before the broker has confirmed the output. */
export const earlyAck: Detector = (facts) => {
  const { lanes, listings, ids } = facts.history;
  const publishers = new Set(
    lanes.flatMap(({ role, process }) => (role === 'publish' && !isOwnClient(process) ? process : [])),
  );
  // A process may ack as soon as its output is in its outbox.
  const hasOutbox = publishers.size === 1 && listings.some(({ place }) => place === 'pending');
  return [...relaysIn(facts.history)].flatMap(([process, inputs]) => {
    const { example, touches } = underSameId(facts, process, inputs) ?? underNewId(facts, process, inputs);
    if (example === undefined) return [];
    return {
      code: 'ack-before-confirm',
      process,
      message: `${process} acked "${ids.text(example)}" before the message that it published for it was confirmed. A failure in between loses both.`,
      fix: 'Publish, wait for the confirm, and only then ack the input.',
      leadsTo: ['lost' as const],
      touches,
      onlyIfGuilty: hasOutbox,
    };
  });
};

/** Undefined if no output has the id of an input. */
function underSameId({ history, wire, classes }: Facts, process: string, inputs: IdSet): EarlyAcks | undefined {
  const [delivered, published, confirmed, acked] = [new IdSet(), new IdSet(), new IdSet(), new IdSet()];
  // Once a second copy has come, there is no telling which of them an ack or a publish is for.
  const [cameAgain, ackedUnconfirmed, passedOn] = [new IdSet(), new IdSet(), new IdSet()];
  visitEvents(history.events(), (kind, id, source) => {
    if (kind >= EVENT.hit || history.lanes[source]!.process !== process || !inputs.has(id)) return;
    if (stateOf(kind) === EVENT.deliver && !delivered.add(id)) cameAgain.add(id);
    if (kind === EVENT.publish) published.add(id);
    if (kind === EVENT.confirm) confirmed.add(id);
    if (kind === EVENT.ack) acked.add(id);
    if (cameAgain.has(id)) return;
    if (kind === EVENT.publish) passedOn.add(id);
    if (kind === EVENT.ack && !confirmed.has(id)) ackedUnconfirmed.add(id);
  });
  if (published.size === 0) return undefined;
  // One that passes on only its failures has nothing to publish for the rest.
  const applied = [...acked].filter((id) => classes.services.some((service) => service.applied[id]));
  const passesMostOn = 2 * applied.filter((id) => published.has(id)).length >= applied.length;
  return {
    example: [...ackedUnconfirmed].find((id) => passedOn.has(id)),
    touches: (id) => acked.has(id) && !confirmed.has(id) && (published.has(id) ? wire.isUndelivered(id) : passesMostOn),
  };
}

/** Where each output has an id of its own, only the counts can tell. */
function underNewId({ history, classes, queues }: Facts, process: string, inputs: IdSet): EarlyAcks {
  // Replies, and a framework's own events, go to queues that nobody expects to last.
  const lasting = new Set(queues.filter(({ temporary }) => !temporary).map(({ name }) => name));
  const isOutput = history.lanes.map(
    (lane) =>
      lane.role === 'publish' &&
      reachableQueues(history.ending.topology, lane.exchange, lane.routingKey).some((name) => lasting.has(name)),
  );
  const [acked, aheadOfConfirms] = [new IdSet(), new IdSet()];
  const outputs = { published: 0, confirmed: 0 };
  visitEvents(history.events(), (kind, id, source) => {
    if (kind >= EVENT.hit || history.lanes[source]!.process !== process) return;
    if (isOutput[source] && (id === NO_ID || !classes.accepted[id])) {
      if (kind === EVENT.publish) outputs.published++;
      if (kind === EVENT.confirm) outputs.confirmed++;
    } else if (kind === EVENT.ack && inputs.has(id) && acked.add(id) && acked.size > outputs.confirmed)
      aheadOfConfirms.add(id);
  });
  const [example] = outputs.published < acked.size ? [] : aheadOfConfirms;
  return { example, touches: (id) => aheadOfConfirms.has(id) };
}
