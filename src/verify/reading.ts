import { checkLedgers } from '../check/checks/ledgers.js';
import { type Classes, classify, CODE } from '../check/classify.js';
import { ledgerEvidence } from '../check/evidence.js';
import { ledgerName } from '../check/mismatch.js';
import { readLedger } from '../ledger/read.js';
import type { LedgerKind, Listing } from '../model/history.js';
import type { IdTable } from '../model/id-table.js';
import type { Progress } from '../model/progress.js';
import type { CheckResult } from '../model/result.js';
import type { QueueLook } from './queues.js';
import type { Subject } from './subject.js';

export interface Sources extends Subject {
  lookAtQueues?: () => Promise<QueueLook>;
}

/** One pass over every place. On a live app it proves nothing alone. */
export interface Reading {
  listings: Listing[];
  classes: Classes;
  unreadable: CheckResult[];
  queues?: QueueLook;
  /** Why a missing id cannot be called lost, although every ledger was read. */
  blindSpot?: string;
}

/**
 * Follows the way that an id moves. A drill reads `accepted` last, but here an id accepted meanwhile would then seem
 * to have left the outbox. One that is applied meanwhile seems unexpected, and the next reading clears it.
 */
export async function takeReading(
  { app, shell, run, lookAtQueues }: Sources,
  ids: IdTable,
  progress: Progress,
): Promise<Reading> {
  const listings: Listing[] = [];
  const read = async (...places: LedgerKind[]): Promise<void> => {
    for (const ledger of places.flatMap((place) => app.ledgers.filter((each) => each.place === place))) {
      progress.detail(ledgerName(ledger));
      listings.push(await readLedger(ledger, ids, shell));
    }
  };
  await read('accepted', 'pending');
  const queues = await lookAtQueues?.();
  await read('parked', 'applied');
  const evidence = ledgerEvidence(listings, ids.size);
  const classes = classify(queues?.blindSpot ? { ...evidence, missing: 'unplaced' } : evidence);
  // A failed export or a rotated log looks just so, and --repair would send everything again. A drill's is never that.
  const empty = run ? [] : listings.filter((listing) => listing.place === 'applied' && isEmpty(listing));
  for (const { codes } of classes.services.filter((service) => empty.some(({ name }) => name === service.name)))
    for (let id = 0; id < codes.length; id++) if (codes[id] === CODE.lost) codes[id] = CODE.unplaced;
  const blindSpot = empty[0] ? `the ${ledgerName(empty[0])} is empty` : queues?.blindSpot;
  return { listings, classes, unreadable: checkLedgers(listings), queues, blindSpot };
}

function isEmpty({ ids, leftOut, error }: Listing): boolean {
  return ids.length === 0 && !leftOut && error === undefined;
}
