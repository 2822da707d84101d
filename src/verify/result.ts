import { checkCounts } from '../check/checks/classes.js';
import { tally } from '../check/tally.js';
import { type CheckResult, OFFENDING_CLASSES, type RunResult } from '../model/result.js';
import { formatCount, plural } from '../model/text.js';
import type { Reconciliation } from './reconcile.js';
import type { Subject } from './subject.js';

type Counted = ReturnType<typeof tally>;

/** What a reconciliation shows. It is a pure function of it. */
export function assess(found: Reconciliation, subject: Subject): Counted & Pick<RunResult, 'checks' | 'caveats'> {
  const counted = tally(found.classes, found.ids);
  const unreadable = new Map(found.readings.flatMap((reading) => reading.unreadable).map((each) => [each.text, each]));
  const checks = [
    ...unreadable.values(),
    ...checkTraffic(found, counted),
    ...[found.readings.at(-1)!.queues?.check ?? []].flat(),
    ...checkClasses(found, counted, subject),
  ];
  return { ...counted, checks, caveats: counted.counts.lost > 0 ? [caveatOnLost(found, subject)] : [] };
}

function checkTraffic({ mismatch, classes, ids }: Reconciliation, { accepted }: Counted): CheckResult[] {
  const doubt = (text: string): CheckResult[] => [{ name: 'traffic', status: 'inconclusive', text }];
  if (mismatch) return doubt(mismatch);
  if (classes.services.length === 0) return [];
  const twice = classes.accepted.findIndex((times) => times > 1);
  if (twice !== -1)
    return doubt(`"${ids.text(twice)}" is in the accepted ledger more than once, so it cannot be told what is due`);
  return [{ name: 'traffic', status: 'pass', text: `${formatCount(accepted)} accepted` }];
}

function checkClasses(found: Reconciliation, { counts, unplaced }: Counted, { app }: Subject): CheckResult[] {
  const { classes, readings } = found;
  if (classes.services.length === 0) return [];
  const unread = readings.flatMap(({ listings }) => listings).filter(({ error }) => error !== undefined);
  // A parked id may have been applied since.
  const provable = OFFENDING_CLASSES.filter(
    (name) => name !== 'parked' || !unread.some(({ place }) => place === 'applied'),
  );
  const checks = checkCounts(classes, counts, { allow: app.allow, limits: {}, isPoisoned: () => false, provable });
  if (unplaced === 0) return checks;
  const proven = checks.filter(({ name }) => name !== 'lost' || counts.lost > 0);
  const text = `${plural(unplaced, 'id')} not placed: ${whyUnplaced(found)}`;
  return [...proven, { name: 'unplaced', status: 'inconclusive', text }];
}

function whyUnplaced({ readings, vanished }: Reconciliation): string {
  if (readings.some(({ unreadable }) => unreadable.length > 0)) return 'a ledger could not be read';
  if (vanished.size > 0) return `${formatCount(vanished.size)} left the accepted ledger between two readings`;
  const blindSpot = readings.findLast((reading) => reading.blindSpot)?.blindSpot;
  return blindSpot ?? `still on the move after ${readings.length} readings; try a longer --grace`;
}

/** What `lost` rests on. */
function caveatOnLost({ readings }: Reconciliation, { run }: Subject): string {
  if (readings[0]!.queues)
    return 'An id that is unacked, or in a queue that was not named, for longer than --grace counts as lost.';
  return run
    ? 'Only the ledgers were read, so what the drill left in a queue counts as lost.'
    : 'No queue was looked at, so an id that waits in one for longer than --grace counts as lost. See --url and --queue.';
}
