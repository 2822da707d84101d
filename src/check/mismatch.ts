import type { History, Listing } from '../model/history.js';
import { IdSet, type IdTable } from '../model/id-table.js';
import { plural } from '../model/text.js';
import type { Wire } from './wire.js';

/** Finds the mistakes of a first attempt, after which any count of lost or unexpected ids would be nonsense. */
export function mismatchIn({ listings, notes, ids, plan, ending }: History, wire: Wire): string | undefined {
  const problem = notes.find((note) => note.type === 'problem');
  if (problem) return problem.text;
  const accepted = listings.find(({ place }) => place === 'accepted');
  if (!accepted || accepted.error !== undefined) return undefined;

  if (wire.sample === undefined && wire.nameless === 0) {
    const complaint = notes.find((note) => note.type === 'complaint');
    if (complaint) return complaint.text;
    const connected = notes.some((note) => note.type === 'connect');
    return `no message crossed the proxy${connected ? '' : ', and nothing connected to it: the app must take its broker from AMQP_URL'}`;
  }
  const isAccepted = IdSet.of(accepted.ids);
  const reused = listings.flatMap((listing) => listing.reused ?? []);
  if (reused.length > 0) {
    return `the applied ledger held ${plural(reused.length, 'id')} of this run before it began, such as "${ids.text(reused[0]!)}". Empty the ledgers in setup, or use new ids each run`;
  }
  if (isAccepted.size === 0) return undefined;

  if (!accepted.ids.some((id) => wire.crossed(id))) {
    const onWire =
      wire.sample === undefined
        ? `no message has an id at ${plan.idSelector}`
        : `the wire has "${ids.text(wire.sample)}" at ${plan.idSelector}`;
    const advice = ending.betterSelector ? `. Set id: ${ending.betterSelector}` : '';
    return `the ids do not match: the accepted ledger has "${ids.text(accepted.ids[0]!)}", and ${onWire}${advice}`;
  }
  return ledgerMismatch(listings, isAccepted, ids);
}

/** An applied ledger that shares no id with the accepted one lists something else. */
export function ledgerMismatch(listings: Listing[], accepted: IdSet, ids: IdTable): string | undefined {
  const stranger = listings.find(
    (listing) => listing.place === 'applied' && listing.ids.length > 0 && !listing.ids.some((id) => accepted.has(id)),
  );
  const [first] = accepted;
  if (!stranger || first === undefined) return undefined;
  return `the ids do not match: the accepted ledger has "${ids.text(first)}", and the ${ledgerName(stranger)} has "${ids.text(stranger.ids[0]!)}"`;
}

export function ledgerName({ place, name }: Pick<Listing, 'place' | 'name'>): string {
  return `${place} ledger${name && ` of ${name}`}`;
}
