import { EVENT, isOwnClient, type Lane, visitEvents } from '../../model/events.js';
import { IdSet } from '../../model/id-table.js';
import type { Finding, OffendingClass } from '../../model/result.js';
import { plural } from '../../model/text.js';
import type { Facts } from '../facts.js';

/** A finding, with what it takes to tell how much of a failure it accounts for. */
export interface Suspicion extends Omit<Finding, 'explains'> {
  /** The classes that this mistake leads to. */
  leadsTo: OffendingClass[];
  /** Whether it could have led there for this id. */
  touches(id: number): boolean;
  /** Whether it is the best guess for an id that no finding touches. */
  mayTouch?(id: number): boolean;
  /** It does harm only under one of these faults. */
  under?: string[];
  /** It is told only where it accounts for a failure, being an inference from the ledgers. */
  onlyIfGuilty?: boolean;
}

export type Detector = (facts: Facts) => Suspicion[];

export interface Use<L extends Lane> {
  process: string;
  lanes: L[];
  /** The accepted ids that went along them. */
  ids: IdSet;
  /** Names the channels, and counts the messages. */
  evidence: string;
}

/** For each of the app's processes, how it used the lanes that are chosen. Helper traffic with other ids does not count. */
export function usesOf<Role extends Lane['role']>(
  { history, classes }: Facts,
  role: Role,
  chosen: (lane: Lane & { role: Role }) => boolean,
): Use<Lane & { role: Role }>[] {
  type Chosen = Lane & { role: Role };
  const picked = history.lanes.map((lane) =>
    lane.role === role && !isOwnClient(lane.process) && chosen(lane as Chosen) ? (lane as Chosen) : undefined,
  );
  if (!picked.some(Boolean)) return [];
  const uses = new Map<string, { lanes: Set<Chosen>; ids: IdSet }>();
  visitEvents(history.events(), (kind, id, source) => {
    const lane = kind < EVENT.hit && classes.accepted[id] ? picked[source] : undefined;
    if (!lane) return;
    if (!uses.has(lane.process)) uses.set(lane.process, { lanes: new Set(), ids: new IdSet() });
    uses.get(lane.process)!.lanes.add(lane);
    uses.get(lane.process)!.ids.add(id);
  });
  return [...uses].map(([process, { lanes, ids }]) => ({
    process,
    lanes: [...lanes],
    ids,
    evidence: `${plural(ids.size, 'message')} on ${channelsOf([...lanes])}`,
  }));
}

export function channelsOf(origins: { connection: number; channel: number }[]): string {
  const channels = [
    ...new Set(origins.map(({ connection, channel }) => `channel ${channel} of connection ${connection}`)),
  ];
  return channels[0] + (channels.length > 1 ? ` and ${plural(channels.length - 1, 'other channel')}` : '');
}

export function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items)
    groups
      .set(keyOf(item), groups.get(keyOf(item)) ?? [])
      .get(keyOf(item))!
      .push(item);
  return groups;
}

export const CRASHES = ['kill-broker', 'restart-broker', 'power-loss', 'partition'];
