import type { RunResult } from '../model/result.js';
import type { Haste } from './rig.js';

const LEAST_MS = { missing: 500, stalled: 1000 };

/** How long to wait for an app that seems to have failed. It grows as the app turns out to be slow. */
export class Patience {
  private missingMs: number;
  private stalledMs = LEAST_MS.stalled;

  constructor(longestGapMs: number) {
    this.missingMs = Math.max(LEAST_MS.missing, 2 * longestGapMs);
  }

  /** An app that is slow to come back looks just like one that never does, so only a loss is taken early. */
  get forLosses(): Haste {
    return { missingMs: this.missingMs };
  }

  get forAll(): Haste {
    return { settleMs: Math.max(this.missingMs, this.stalledMs), missingMs: this.missingMs };
  }

  noteRecovery({ faults }: RunResult): void {
    this.stalledMs = Math.max(this.stalledMs, ...faults.map(({ recoveryMs = 0 }) => 2 * recoveryMs));
  }

  /** Takes a run that passed where a hurried one failed. False if slowness cannot be why. */
  noteLateness({ windowMs }: RunResult): boolean {
    if (!windowMs || windowMs.max < this.missingMs) return false;
    this.missingMs = 2 * windowMs.max;
    return true;
  }
}
