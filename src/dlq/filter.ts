import type { Letter } from './reader.js';

/** A message must meet every condition that is given, and any one value of a list. */
export interface Filter {
  reasons?: string[];
  sources?: string[];
  ids?: string[];
  olderThanMs?: number;
  newerThanMs?: number;
}

export function matcher(filter: Filter = {}, now = Date.now()): (letter: Letter) => boolean {
  const [reason, source, id] = [oneOf(filter.reasons), oneOf(filter.sources), oneOf(filter.ids)];
  const { olderThanMs, newerThanMs } = filter;
  return ({ death, properties }) =>
    reason(death.reason) &&
    source(death.queue) &&
    id(properties.messageId) &&
    (olderThanMs === undefined || (death.at !== undefined && now - death.at >= olderThanMs)) &&
    (newerThanMs === undefined || (death.at !== undefined && now - death.at < newerThanMs));
}

function oneOf(values: string[] | undefined): (value: string | undefined) => boolean {
  const allowed = new Set<string | undefined>(values);
  return (value) => values === undefined || allowed.has(value);
}
