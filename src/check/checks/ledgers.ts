import type { Listing } from '../../model/history.js';
import type { CheckResult } from '../../model/result.js';
import { ledgerName } from '../mismatch.js';

export function checkLedgers(listings: Listing[]): CheckResult[] {
  return listings
    .filter(({ error }) => error !== undefined)
    .map((listing) => ({
      name: 'ledgers',
      status: 'inconclusive',
      text: `the ${ledgerName(listing)} cannot be read: ${listing.error}`,
    }));
}
