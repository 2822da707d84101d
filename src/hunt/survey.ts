import { EVENT, isBystander, isOwnClient, stateOf, type Step, STEPS, visitEvents } from '../model/events.js';
import type { History } from '../model/history.js';
import { IdSet, NO_ID } from '../model/id-table.js';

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
