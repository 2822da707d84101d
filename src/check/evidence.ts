import { EVENT } from '../model/events.js';
import type { History, Listing } from '../model/history.js';
import { IdSet } from '../model/id-table.js';
import type { QueueRole } from '../model/queue-roles.js';
import { plural } from '../model/text.js';
import type { Evidence, Place } from './classify.js';
import type { Wire } from './wire.js';

/** What the ledgers alone say. */
export function ledgerEvidence(listings: Listing[], idCount: number): Evidence {
  const at = (place: Listing['place']): Listing[] => listings.filter((listing) => listing.place === place);
  const services = at('applied').map(({ name, ids }) => ({ name, applied: ids }));
  const ownerOf = (service: string): Place['owner'] =>
    service !== '' && services.some(({ name }) => name === service) ? { service } : 'unknown';
  const places: Place[] = [
    ...at('pending').map(({ ids }): Place => ({ makes: 'stalled', ids, owner: 'all' })),
    ...at('parked').map(({ ids, name }): Place => ({ makes: 'parked', ids, owner: ownerOf(name) })),
  ];
  // With no list of what was accepted, nothing can be called unexpected.
  const accepted = at('accepted').find(({ error }) => error === undefined)?.ids;
  const missing = listings.some(({ error }) => error !== undefined) ? 'unplaced' : 'lost';
  return {
    idCount,
    accepted: accepted ?? [],
    services: accepted ? services : [],
    places: accepted ? places : [],
    missing,
  };
}

/** What the ledgers and the queues say together. `blindSpot` is why a missing id cannot be called lost. */
export function runEvidence(history: History, queues: QueueRole[], wire: Wire): Evidence & { blindSpot?: string } {
  const evidence = ledgerEvidence(history.listings, history.ids.size);
  if (evidence.services.length === 0) return evidence;
  const listings = history.listings.filter(({ place }) => place === 'queue');
  const queueOf = (name: string | undefined): QueueRole | undefined => queues.find((queue) => queue.name === name);
  const isMoving = ({ name }: Listing): boolean => ['work', 'retry'].includes(queueOf(name)?.role ?? '');
  const ownerOf = (queue: QueueRole | undefined): Place['owner'] => {
    const owners = evidence.services.filter(({ name }) => name === queue?.name || queue?.consumers.includes(name));
    return owners.length === 1 ? { service: owners[0]!.name } : 'unknown';
  };
  const applied = listings.length === 0 ? [] : evidence.services.map((service) => IdSet.of(service.applied));

  for (const listing of listings) {
    const { ids, name, diedIn } = listing;
    const owner = ownerOf(queueOf(diedIn) ?? queueOf(name));
    if (isMoving(listing)) evidence.places.push({ makes: 'stalled', ids, owner });
    else if (queueOf(name)?.role === 'dead') evidence.places.push({ makes: 'parked', ids, owner });
    // A queue that gets a copy of everything, such as an audit trail, is no place for an id to have ended in.
    else if (2 * ids.filter((id) => applied.every((set) => set.has(id))).length < ids.length) {
      const seen = (id: number): boolean =>
        wire.has(id, EVENT.deliver) && owner === 'unknown' && 2 * ids.length < history.plan.messages;
      evidence.places.push(
        { makes: 'parked', ids: ids.filter(seen), owner },
        { makes: 'stalled', ids: ids.filter((id) => !seen(id)), owner, passive: true },
      );
    }
  }

  const blindSpot =
    listings.flatMap((listing) => blindSpotIn(listing, isMoving(listing)) ?? [])[0] ??
    followUpsIn(
      listings.filter((listing) => isMoving(listing) || queueOf(listing.name)?.role === 'dead'),
      evidence.accepted,
      wire,
    );
  if (blindSpot || evidence.missing === 'unplaced') return { ...evidence, missing: 'unplaced', blindSpot };
  // The app has stopped taking from a queue that still holds something, so the missing ids need not be gone.
  return listings.some((listing) => listing.hidden && isMoving(listing))
    ? { ...evidence, missing: 'stalled' }
    : evidence;
}

function blindSpotIn({ name, unavailable, unreadable, hidden }: Listing, isMoving: boolean): string | undefined {
  if (unavailable) return `the queue ${name} would not say what it holds`;
  if (unreadable) return `${name} holds ${plural(unreadable, 'message')} whose id cannot be read`;
  return hidden && !isMoving ? `${name} holds ${plural(hidden, 'message')} that relcheck may not look at` : undefined;
}

/** A message that was passed on under a new id may stand for any id that is missing. */
function followUpsIn(listings: Listing[], accepted: Iterable<number>, { followUps }: Wire): string | undefined {
  if (followUps.ids.size === 0) return undefined;
  const isAccepted = IdSet.of(accepted);
  for (const { name, ids } of listings) {
    const count = ids.filter((id) => followUps.ids.has(id) && !isAccepted.has(id)).length;
    if (count > 0) return `${name} holds ${plural(count, 'message')} passed on under a new id`;
  }
  return undefined;
}
