import { wasCutShort } from '../../model/history.js';
import { plural } from '../../model/text.js';
import type { Check } from './check.js';

/** A run that did not settle can pass only if nothing is left that might still change the counts. */
export const checkEnding: Check = ({ history: { ending, listings }, queues }, { counts }) => {
  if (wasCutShort(ending)) return [{ name: 'settled', status: 'inconclusive', text: ending.detail }];
  const moving = new Set(
    queues.filter(({ role, temporary }) => role === 'retry' || (role === 'work' && !temporary)).map(({ name }) => name),
  );
  const left = listings.find(
    ({ place, name, hidden, unreadable, unavailable }) =>
      place === 'queue' && moving.has(name) && (hidden || unreadable || unavailable),
  );
  if (!left || counts.stalled > 0) return [];
  const what = left.unavailable
    ? 'would not say what it holds'
    : `still holds ${plural((left.hidden ?? 0) + (left.unreadable ?? 0), 'message')} of unknown id`;
  return [{ name: 'settled', status: 'inconclusive', text: `the queue ${left.name} ${what}` }];
};
