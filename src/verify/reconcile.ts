import { setTimeout as sleep } from 'node:timers/promises';
import { type Classes, CODE, idsWith, type Outcome } from '../check/classify.js';
import { ledgerMismatch } from '../check/mismatch.js';
import { formatDuration } from '../model/duration.js';
import { IdSet, IdTable } from '../model/id-table.js';
import type { Progress } from '../model/progress.js';
import { type MessageClass, OFFENDING_CLASSES } from '../model/result.js';
import { plural } from '../model/text.js';
import { type Reading, type Sources, takeReading } from './reading.js';

/** Those after the second are for ids that are still on the move. */
const MAX_READINGS = 4;
export const SUSPECT = [...OFFENDING_CLASSES, 'unplaced'] as const;
/** An id that is merely late looks like one of these. */
const AWAITED = [CODE.stalled, CODE.lost, CODE.unplaced];

export interface Reconciliation {
  ids: IdTable;
  /** Of the ids that the first reading found. */
  classes: Classes;
  /** Those after the first list only the ids that were in doubt. */
  readings: Reading[];
  /** Ids in doubt that the accepted ledger then no longer had, as when it is rotated. They are unplaced. */
  vanished: IdSet;
  /** Why the ledgers of some services, or of all, cannot be held against `accepted`. `classes` leaves those out. */
  mismatch?: string;
}

/** Reads until each id is either applied once, or wrong in the same way in two readings that are `graceMs` apart. */
export async function reconcile(sources: Sources, graceMs: number, progress: Progress): Promise<Reconciliation> {
  const ids = new IdTable();
  progress.step('Reading the ledgers');
  const first = await takeReading(sources, ids, progress);
  const { services, mismatch } = comparable(first, ids);
  const classes = { ...first.classes, services };
  const found = { ids, classes, readings: [first], vanished: new IdSet(), mismatch };
  if (idsIn(classes, worthAWait(first, sources.app.allow)).size === 0) return found;

  for (let open = idsIn(classes, SUSPECT); open.size > 0;) {
    progress.step(`${plural(open.size, 'id')} in doubt: reading again in ${formatDuration(graceMs)}`);
    ids.closeOn(open);
    await sleep(graceMs);
    found.readings.push(await takeReading(sources, ids, progress));
    open = advance(found, open);
  }
  return found;
}

export function idsIn(classes: Classes, outcomes: readonly Outcome[]): IdSet {
  const found = new IdSet();
  for (const outcome of outcomes) for (const id of idsWith(classes, outcome)) found.add(id);
  return found;
}

/** No timing makes an id look duplicated or parked, so where that is allowed there is nothing to wait for. */
function worthAWait({ unreadable }: Reading, allow: MessageClass[]): Outcome[] {
  return SUSPECT.filter((outcome) => {
    if (outcome === 'unplaced') return unreadable.length === 0;
    return !((outcome === 'duplicated' || outcome === 'parked') && allow.includes(outcome));
  });
}

/**
 * Brings the `open` ids up to date with the latest reading, and gives those that need another: the ones that are wrong
 * in a new way and, while a service is still catching up, all that it awaits, since they may be next.
 */
function advance({ classes, readings, vanished }: Reconciliation, open: IdSet): IdSet {
  const later = readings.at(-1)!.classes;
  const again = new IdSet();
  // With `accepted` unreadable, a reading has no services.
  if (later.services.length === 0) {
    for (const { codes } of classes.services)
      for (const id of open) if (codes[id] !== CODE.applied && codes[id] !== CODE.none) codes[id] = CODE.unplaced;
    return again;
  }
  for (const id of open) {
    if (classes.accepted[id] && !later.accepted[id]) vanished.add(id);
    else classes.accepted[id] = later.accepted[id]!;
  }
  for (const { name, codes, applied } of classes.services) {
    const now = later.services.find((service) => service.name === name)!;
    const isCatchingUp = [...open].some((id) => !vanished.has(id) && hasMovedOn(codes[id]!, now.codes[id]!));
    for (const id of open) {
      if (codes[id] === CODE.applied) continue;
      const code = now.codes[id]!;
      const isWrong = code !== CODE.applied && code !== CODE.none;
      const isOpen = isWrong && (code !== codes[id] || (isCatchingUp && AWAITED.includes(code)));
      applied[id] = now.applied[id]!;
      codes[id] = vanished.has(id) || (isOpen && readings.length === MAX_READINGS) ? CODE.unplaced : code;
      if (isOpen && !vanished.has(id) && readings.length < MAX_READINGS) again.add(id);
    }
  }
  return again;
}

/** Between lost and unplaced, only the queues' depths have changed. */
function hasMovedOn(before: number, now: number): boolean {
  return before === CODE.stalled ? now !== before : AWAITED.includes(before) && !AWAITED.includes(now);
}

/** The services that can be judged, and why the others cannot. */
function comparable({ listings, classes }: Reading, ids: IdTable): Pick<Classes, 'services'> & { mismatch?: string } {
  const accepted = listings.find(({ place }) => place === 'accepted')!;
  if (accepted.error !== undefined) return { services: [] };
  if (accepted.ids.length === 0)
    return { services: [], mismatch: 'the accepted ledger is empty, so there is nothing to verify' };
  // One shared id settles it, and that is far cheaper to find than a set of them all is to make.
  const strangers = listings.filter(
    (listing) =>
      listing.place === 'applied' && listing.ids.length > 0 && !listing.ids.some((id) => classes.accepted[id]),
  );
  return {
    services: classes.services.filter(({ name }) => !strangers.some((stranger) => stranger.name === name)),
    mismatch: strangers.length > 0 ? ledgerMismatch(strangers, IdSet.of(accepted.ids), ids) : undefined,
  };
}
