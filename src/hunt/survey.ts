import { RESTART_DELAY_MS } from '../app/replica.js';
import { EVENT, isBystander, isOwnClient, stateOf, type Step, STEPS, visitEvents } from '../model/events.js';
import type { History } from '../model/history.js';
import { IdSet, NO_ID } from '../model/id-table.js';
import { QUICKEST_PACE_MS } from './trial.js';

const SLOWEST_PACE_MS = 1500;
/** A start takes longer beside other trials. */
const CROWDING = 1.5;

/** A protocol step that a process takes. With no process, it is that step whoever takes it. */
export interface Site {
  process?: string;
  step: Step;
  /** The share of the messages that come by. */
  reach: number;
}

/** What a run with no faults shows each process to do on the wire. */
export function sitesOf({ lanes, events, plan }: History): Site[] {
  const seen = new Map<string | undefined, Record<Step, IdSet>>();
  const see = (process: string | undefined, step: Step, id: number): void => {
    if (!seen.has(process))
      seen.set(process, { publish: new IdSet(), confirm: new IdSet(), deliver: new IdSet(), ack: new IdSet() });
    seen.get(process)![step].add(id);
  };
  visitEvents(events(), (kind, id, source) => {
    const step = STEPS.find((name) => EVENT[name] === stateOf(kind));
    const process = step && lanes[source]!.process;
    if (!step || !process || id === NO_ID || isBystander(process)) return;
    see(undefined, step, id);
    if (!isOwnClient(process)) see(process, step, id);
  });
  const sites = [...seen]
    .toSorted(([a = ''], [b = '']) => (a < b ? -1 : 1))
    .flatMap(([process, ids]) =>
      STEPS.map((step) => ({ process, step, reach: Math.min(1, ids[step].size / plan.messages) })),
    );
  return sites.filter(({ reach }) => reach > 0);
}

/** The time to leave between strikes. With less, the load would be over before a killed process had come back. */
export function paceOf({ notes }: History): number {
  const starts = notes.flatMap((start) => {
    if (start.type !== 'process-start' || start.restart) return [];
    const connected = notes.find((note) => note.type === 'connect' && note.process === start.process);
    return connected ? connected.atMs - start.atMs : [];
  });
  const ms = RESTART_DELAY_MS + CROWDING * Math.max(0, ...starts);
  return Math.min(SLOWEST_PACE_MS, Math.max(QUICKEST_PACE_MS, 100 * Math.round(ms / 100)));
}
