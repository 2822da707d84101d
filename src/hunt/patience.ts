import type { Outcome } from './outcome.js';
import type { Haste, Rig } from './rig.js';
import type { Trial } from './trial.js';

/** What a run in which nothing moves is heading for. */
export type Silence = 'lost' | 'stalled';

export interface Wait {
  outcome: Promise<Outcome>;
  /** Resolves if the run is silent for longer than this app has been seen to come back from. */
  silence: Promise<Silence>;
}

/** How long a silence must be to look like a failure. It grows as the app, or the machine, turns out to be slow. */
export class Patience {
  private readonly ms: Record<Silence, number> = { lost: 400, stalled: 1000 };

  /** Runs the trial under the app's own settle, and learns from it if it passes. */
  sitOut(rig: Rig, trial: Trial, signal: AbortSignal): Wait {
    const longest = { lost: 0, stalled: 0 };
    let notice: (silence: Silence) => void;
    const silence = new Promise<Silence>((resolve) => (notice = resolve));
    const givesUp = (idleMs: number, onlyMissing: boolean): boolean => {
      const kind = onlyMissing ? 'lost' : 'stalled';
      longest[kind] = Math.max(longest[kind], idleMs);
      if (idleMs >= this.ms[kind]) notice(kind);
      return false;
    };
    const outcome = rig.run(trial, { signal, givesUp }).then((ended) => {
      if (ended.status === 'passed' || ended.status === 'missed')
        for (const kind of ['lost', 'stalled'] as const) this.ms[kind] = Math.max(this.ms[kind], 2 * longest[kind]);
      return ended;
    });
    return { outcome, silence };
  }

  /** Cuts a run short. An app that is slow to come back looks just like a stalled one, so that is only on request. */
  hurry(signal: AbortSignal, alsoStalls = false): Haste {
    return {
      signal,
      isHurried: true,
      givesUp: (idleMs, onlyMissing) =>
        onlyMissing ? idleMs >= this.ms.lost : alsoStalls && idleMs >= this.ms.stalled,
    };
  }
}
