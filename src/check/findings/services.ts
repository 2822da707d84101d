import { EVENT, type Lane, visitEvents } from '../../model/events.js';
import { IdSet } from '../../model/id-table.js';
import type { Facts } from '../facts.js';

/** For each lane, whether the service consumes on it. A service named after no process or queue may be on any. */
export function lanesOf({ history: { lanes } }: Facts, service: string): boolean[] {
  const named = lanes.map((lane) => isNamedAfter(service, lane));
  return named.includes(true) ? named : lanes.map(({ role }) => role === 'consume');
}

/** Tells whether the service itself acked an id, as against another that had a copy. */
export function ackedBy(facts: Facts, service: string): (id: number) => boolean {
  if (service === '') return (id) => facts.wire.has(id, EVENT.ack);
  const isOwn = lanesOf(facts, service);
  const acked = new IdSet();
  visitEvents(
    facts.history.events(),
    (kind, id, source) => void (kind === EVENT.ack && isOwn[source] && acked.add(id)),
  );
  return (id) => acked.has(id);
}

/** The processes that only consume, and for other services. What they do wrong cannot harm this one. */
export function strangersTo(facts: Facts, service: string): Set<string> {
  const { lanes } = facts.history;
  const isOwn = lanesOf(facts, service);
  const strangers = new Set(
    lanes
      .filter((lane) => facts.classes.services.some(({ name }) => isNamedAfter(name, lane)))
      .map(({ process }) => process),
  );
  lanes.forEach(({ role, process }, lane) => (role === 'publish' || isOwn[lane]) && strangers.delete(process));
  return strangers;
}

function isNamedAfter(service: string, lane: Lane): boolean {
  return lane.role === 'consume' && (lane.process === service || lane.queue === service);
}
