import { isOwnClient, type Lane, type Note } from '../../model/events.js';
import { IdSet } from '../../model/id-table.js';
import { plural } from '../../model/text.js';
import type { Facts } from '../facts.js';
import { isCrashingOn } from './requeue-loop.js';
import { channelsOf, type Detector, groupBy, type Use, usesOf } from './suspicion.js';

export const autoAck: Detector = (facts) => {
  const { history, wire } = facts;
  const uses = usesOf(facts, 'consume', (lane) => lane.autoAck);
  return [...uses, ...(uses.length === 0 ? unseenAutoAcks(facts) : [])].map(({ process, ids, evidence }) => ({
    code: 'auto-ack',
    process,
    message: `${process} took ${evidence} with auto-ack, so the broker forgot each one as it sent it.`,
    fix: 'Ack by hand, after the effect is committed.',
    leadsTo: ['lost'],
    // What was sent into a dead connection was never seen to be delivered.
    touches: (id) =>
      ids.has(id) || (wire.crossed(id) && hasLostConnection(history.notes, process, history.ending.atMs)),
    onlyIfGuilty: uses.length === 0,
  }));
};

/** Where a fault took every delivery, only the way that the work queues were subscribed to is left to go by. */
function unseenAutoAcks({ history, queues }: Facts): Omit<Use<Lane>, 'lanes'>[] {
  const lanes = history.lanes
    .filter((lane) => lane.role === 'consume')
    .filter(
      (lane) => !isOwnClient(lane.process) && queues.some(({ name, role }) => name === lane.queue && role === 'work'),
    );
  if (!lanes.every((lane) => lane.autoAck)) return [];
  return [...groupBy(lanes, ({ process }) => process)].map(([process, own]) => ({
    process,
    ids: new IdSet(),
    evidence: `its messages on ${channelsOf(own)}`,
  }));
}

function hasLostConnection(notes: Note[], process: string, endMs: number): boolean {
  return notes.some((note) => note.type === 'consumer-end' && note.process === process && note.atMs < endMs);
}

export const noPrefetch: Detector = (facts) =>
  usesOf(facts, 'consume', (lane) => !lane.autoAck && lane.prefetch === 0).map(({ process, evidence }) => ({
    code: 'no-prefetch',
    process,
    message: `${process} took ${evidence} with no prefetch limit, so a backlog lands in its memory, and each crash counts against every message of it.`,
    fix: 'Call basic.qos before basic.consume.',
    leadsTo: [],
    touches: () => false,
  }));

export const badAck: Detector = ({ history: { notes } }) =>
  [
    ...groupBy(
      notes.filter((note) => note.type === 'bad-ack'),
      ({ process }) => process,
    ),
  ].map(([process, acks]) => ({
    code: 'ack-of-unknown-tag',
    process,
    message: `${process} acked tag ${acks[0]!.tag}, which was not outstanding, on ${channelsOf(acks)}. The broker closes the channel for that.`,
    fix: 'Ack each delivery once, on the channel that it came on. After a reconnect, drop the old deliveries: they will come again.',
    leadsTo: ['stalled'],
    touches: () => true,
  }));

export const consumerGone: Detector = (facts) => {
  const { notes, ending, listings } = facts.history;
  if (ending.reason !== 'no-progress') return [];
  // One that crashes on the same message at each start is away most of the time, and yet it does come back.
  const crashing = usesOf(facts, 'consume', () => true)
    .filter(({ ids }) => [...ids].some((id) => isCrashingOn(facts, id)))
    .map(({ process }) => process);
  const changes = notes
    .filter((note) => note.type === 'consumer-start' || note.type === 'consumer-end')
    .filter(({ atMs, process }) => atMs < ending.atMs && !isOwnClient(process) && !crashing.includes(process));
  return [...groupBy(changes, ({ process, queue }) => `${process} ${queue}`).values()].flatMap((own) => {
    const last = own.at(-1)!;
    const running = own.reduce((sum, { type }) => sum + (type === 'consumer-start' ? 1 : -1), 0);
    if (
      running > 0 ||
      last.type !== 'consumer-end' ||
      facts.queues.find(({ name }) => name === last.queue)?.role !== 'work'
    )
      return [];
    const { process, queue, cause } = last;
    const exit = notes.findLast(
      (note) => (note.type === 'process-end' || note.type === 'process-start') && note.process === process,
    );
    const waiting = listings
      .filter(({ place, name }) => place === 'queue' && name === queue)
      .reduce((sum, { ids, hidden = 0 }) => sum + ids.length + hidden, 0);
    return {
      code: 'consumer-gone',
      process,
      message: `${process} stopped consuming ${queue} on ${channelsOf([last])}, as ${cause}, and never came back${exit?.type === 'process-end' ? `: it ${exit.cause}` : ''}. It left ${plural(waiting, 'message')} waiting.`,
      fix: 'Consume again after a cancel, a closed channel and a lost connection; or exit with an error, so that the supervisor restarts the process.',
      leadsTo: ['stalled' as const],
      touches: () => waiting > 0,
    };
  });
};
