import type { Listing } from '../model/history.js';
import type { IdTable } from '../model/id-table.js';
import { idCandidates } from '../proxy/id-candidates.js';
import type { Packet } from '../proxy/link.js';

const MESSAGES_SAMPLED = 10;

/** Remembers what other selectors find in the first few messages. That stays in memory, as it may be anything. */
export class SelectorAdvice {
  private readonly samples: Map<string, string>[] = [];

  see({ step, command }: Packet): void {
    if (this.samples.length < MESSAGES_SAMPLED && (step === 'publish' || step === 'deliver'))
      this.samples.push(idCandidates(command));
  }

  /** The selector that finds the most different ids of the ledger. */
  bestFor(ledger: Listing, ids: IdTable): string | undefined {
    const known = new Set(ledger.ids.subarray(0, 100_000));
    const matches = new Map<string, Set<number>>();
    for (const [selector, value] of this.samples.flatMap((sample) => [...sample])) {
      const id = ids.find(value);
      if (known.has(id)) matches.set(selector, (matches.get(selector) ?? new Set<number>()).add(id));
    }
    return [...matches].toSorted(([, a], [, b]) => b.size - a.size)[0]?.[0];
  }
}
