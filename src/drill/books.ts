import type { Shell } from '../app/process-spec.js';
import { type Ledger, readLedger } from '../ledger/read.js';
import type { LedgerKind, Listing } from '../model/history.js';
import type { IdTable } from '../model/id-table.js';

/** An app's ledgers during one run, without the rows that they held before it. */
export class Books {
  private readonly earlier = new Map<Ledger, Uint32Array>();
  /** Stand-ins for a missing ledger, where relcheck is the producer or the consumer. */
  private readonly own = new Map<LedgerKind, () => Iterable<number>>();

  constructor(
    private readonly ledgers: Ledger[],
    private readonly ids: IdTable,
    private readonly shell: Shell,
    private readonly crossedWire: (id: number) => boolean,
  ) {}

  /** A ledger that the app has yet to create has no earlier rows. */
  async open(): Promise<void> {
    for (const ledger of this.ledgers) this.earlier.set(ledger, (await readLedger(ledger, this.ids, this.shell)).ids);
  }

  standIn(place: LedgerKind, ids: () => Iterable<number>): void {
    if (!this.has(place)) this.own.set(place, ids);
  }

  has(place: LedgerKind): boolean {
    return this.ledgers.some((ledger) => ledger.place === place);
  }

  async read(...places: LedgerKind[]): Promise<Listing[]> {
    const listings: Listing[] = [];
    for (const place of places) {
      const own = this.own.get(place);
      if (own) listings.push({ place, name: '', ids: Uint32Array.from(own()) });
      for (const ledger of this.ledgers.filter((candidate) => candidate.place === place)) {
        listings.push(this.without(this.earlier.get(ledger)!, await readLedger(ledger, this.ids, this.shell)));
      }
    }
    return listings;
  }

  private without(earlier: Uint32Array, listing: Listing): Listing {
    if (earlier.length === 0) return listing;
    const toLeaveOut = new Uint32Array(this.ids.size);
    for (const id of earlier) toLeaveOut[id]!++;
    const ids = listing.ids.filter((id) => toLeaveOut[id] === 0 || toLeaveOut[id]!-- === 0);
    // An id that was applied in an earlier run is rightly skipped in this one, and would look lost.
    const fresh = new Set(ids);
    const reused = listing.place === 'applied' ? earlier.filter((id) => !fresh.has(id) && this.crossedWire(id)) : [];
    return { ...listing, ids, earlier: earlier.length, reused: Array.from(reused) };
  }
}
