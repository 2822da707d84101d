import { formatDuration } from '../../model/duration.js';
import type { CheckResult } from '../../model/result.js';
import type { Check } from './check.js';

export const checkLimits: Check = ({ history: { plan }, mismatch }, { faults, windowMs }) => {
  if (mismatch) return [];
  const recoveries = faults.flatMap(({ recoveryMs }) => recoveryMs ?? []);
  const measured = { recovery: recoveries.length > 0 ? Math.max(...recoveries) : undefined, window: windowMs?.max };
  return (['recovery', 'window'] as const).flatMap((name): CheckResult[] => {
    const [limit, ms] = [plan.limits[name], measured[name]];
    if (limit === undefined) return [];
    if (ms === undefined)
      return [{ name, status: 'inconclusive', text: `${name} has a limit, and there was none to measure` }];
    return [
      {
        name,
        status: ms <= limit ? 'pass' : 'fail',
        text: `${name} ${formatDuration(ms)} (limit ${formatDuration(limit)})`,
      },
    ];
  });
};
