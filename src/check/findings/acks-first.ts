import { EVENT, isOwnClient, visitEvents } from '../../model/events.js';
import { idsWith, CODE, type Classes } from '../classify.js';
import type { Facts } from '../facts.js';
import { lanesOf } from './services.js';

/**
 * Whether a service's lost ids were acked ahead of their effect, and not skipped as already done. After a few crashes
 * every prefetched message is on its second delivery, so that alone does not tell the two apart.
 */
export function acksFirst(
  facts: Facts,
  service: Classes['services'][number],
  isAcked: (id: number) => boolean,
): boolean {
  const { history, wire } = facts;
  const lost = [...idsWith({ services: [service] }, 'lost')].filter(isAcked);
  if (lost.length === 0) return false;
  if (lost.some((id) => !wire.cameAgain(id))) return true;
  const { lanes, notes, ending } = history;
  const isOwn = lanesOf(facts, service.name);
  // A consumer that skips a message goes on to apply the next. One that acks first is cut off before it applies any more.
  const lostLast = new Set<number>();
  let wentOn = false;
  visitEvents(history.events(), (kind, id, source) => {
    if (kind !== EVENT.ack) return;
    const { process, connection } = lanes[source]!;
    if (isOwnClient(process) || !isOwn[source]) return;
    if (service.codes[id] === CODE.lost) lostLast.add(connection);
    else wentOn ||= lostLast.has(connection);
  });
  const wasCutOff = (connection: number): boolean =>
    notes.some((note) => note.type === 'disconnect' && note.connection === connection && note.atMs < ending.atMs);
  return !wentOn && [...lostLast].every(wasCutOff);
}
