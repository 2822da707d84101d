import { closest } from 'fastest-levenshtein';

/** Names what is unknown, and the nearest thing that is known. */
export function unknownName(what: string, given: string, known: readonly string[]): string {
  if (known.length === 0) return `unknown ${what} "${given}"`;
  const lowered = known.map((name) => name.toLowerCase());
  return `unknown ${what} "${given}". Did you mean "${known[lowered.indexOf(closest(given.toLowerCase(), lowered))]}"?`;
}
