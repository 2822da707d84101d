import { wasCutShort } from '../../model/history.js';
import {
  type CheckResult,
  type Limits,
  type MessageClass,
  OFFENDING_CLASSES,
  type OffendingClass,
  type Tally,
} from '../../model/result.js';
import { formatCount, plural } from '../../model/text.js';
import { type Classes, idsWith } from '../classify.js';
import type { Check } from './check.js';

export interface Rules {
  allow: MessageClass[];
  limits: Limits;
  /** Whether a fault poisoned the id, so that it may end parked. */
  isPoisoned(id: number): boolean;
  /** The classes that this evidence can prove. */
  provable: readonly OffendingClass[];
}

export function checkCounts(
  classes: Classes,
  counts: Tally['counts'],
  { allow, limits, isPoisoned, provable }: Rules,
): CheckResult[] {
  return OFFENDING_CLASSES.map((name) => {
    const limit = limits[name] ?? (allow.includes(name) ? Infinity : 0);
    const poisoned =
      name === 'parked' && limits.parked === undefined ? [...idsWith(classes, name)].filter(isPoisoned).length : 0;
    const against = counts[name] - poisoned;
    const proven = !provable.includes(name) ? 0 : name === 'duplicated' ? provenDuplicates(classes) : against;
    const status = against <= limit ? 'pass' : proven > limit ? 'fail' : 'inconclusive';
    const asides = [
      limits[name] !== undefined ? `limit ${formatCount(limit)}` : against > 0 && limit === Infinity && 'allowed',
      poisoned > 0 && `${formatCount(poisoned)} poisoned by a fault`,
      status === 'inconclusive' && 'not proven',
    ].filter(Boolean);
    return {
      name,
      status,
      text: `${formatCount(counts[name])} ${name}${asides.length > 0 ? ` (${asides.join(', ')})` : ''}`,
    };
  });
}

/** An id that was accepted twice may rightly be applied twice. */
function provenDuplicates({ accepted, services }: Classes): number {
  let proven = 0;
  for (const service of services)
    for (const id of idsWith({ services: [service] }, 'duplicated')) if (service.applied[id]! > accepted[id]!) proven++;
  return proven;
}

export const checkClasses: Check = (
  { history: { plan, ending }, wire, classes, mismatch, blindSpot },
  { counts, unplaced },
) => {
  if (mismatch || classes.services.length === 0) return [];

  const poisonings = wire.hits.filter((_, index) => plan.faults[index]!.poisons);
  const isPoisoned = (id: number): boolean => poisonings.some((hits) => hits.has(id));
  const results = checkCounts(classes, counts, {
    ...plan,
    isPoisoned,
    provable: wasCutShort(ending) ? ['duplicated'] : OFFENDING_CLASSES,
  });
  if (unplaced === 0) return results;
  const text = `${plural(unplaced, 'id')} not found${blindSpot ? `, and ${blindSpot}` : ''}`;
  return [...results.filter(({ name }) => name !== 'lost'), { name: 'lost', status: 'inconclusive', text }];
};
