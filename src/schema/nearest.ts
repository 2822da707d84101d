import { closest } from 'fastest-levenshtein';

export function nearestName(given: string, known: readonly string[]): string {
  const lowered = known.map((name) => name.toLowerCase());
  return known[lowered.indexOf(closest(given.toLowerCase(), lowered))]!;
}

/** Names what is unknown, and the nearest thing that is known. */
export function unknownName(what: string, given: string, known: readonly string[]): string {
  return `unknown ${what} "${given}"${known.length === 0 ? '' : `. Did you mean "${nearestName(given, known)}"?`}`;
}
