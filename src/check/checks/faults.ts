import { formatDuration } from '../../model/duration.js';
import type { History } from '../../model/history.js';
import type { CheckResult } from '../../model/result.js';
import { formatCount, plural } from '../../model/text.js';
import type { Check } from './check.js';

/** A fault that put nothing at risk has proven nothing. */
export const checkFaults: Check = ({ history, mismatch }, { faults }) => {
  // Triggers count ids, so here their silence is only a symptom.
  if (mismatch) return [];
  const someHit = faults.some(({ hit }) => hit > 0);
  return faults.flatMap(({ fault, fired, hit, recoveryMs, confirmGapMs }, index): CheckResult[] => {
    const { optional, when } = history.plan.faults[index]!;
    if (hit > 0) {
      const parts = [
        `${fault} fired ${fired === 1 ? 'once' : `${formatCount(fired)} times`} and hit ${plural(hit, 'message')}`,
        recoveryMs !== undefined && `recovery ${formatDuration(recoveryMs)}`,
        confirmGapMs !== undefined &&
          history.plan.broker.nodes > 1 &&
          `no confirms for ${formatDuration(confirmGapMs)}`,
      ];
      return [{ name: 'fault', status: 'pass', text: parts.filter(Boolean).join(', ') }];
    }
    if (optional && someHit) return [];
    const moot = mootReason(history, index);
    const text = moot
      ? `${fault} had nothing to act on: ${moot}`
      : fired > 0
        ? `${fault} fired and hit nothing`
        : `${fault} never fired: its trigger (${when}) did not come`;
    return [{ name: 'fault', status: 'inconclusive', text }];
  });
};

export function mootReason({ notes }: History, index: number): string | undefined {
  return notes.flatMap((note) => (note.type === 'moot' && note.fault === index ? note.text : []))[0];
}
