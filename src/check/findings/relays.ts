import { EVENT, isOwnClient, stateOf, visitEvents } from '../../model/events.js';
import type { History } from '../../model/history.js';
import { IdSet, NO_ID } from '../../model/id-table.js';

/** For each process that both consumes and publishes: the ids that it was given, as against those that began with it. */
export function relaysIn({ lanes, events }: History): Map<string, IdSet> {
  const processes = (role: string): string[] =>
    lanes.filter((lane) => lane.role === role).map(({ process }) => process);
  const consumers = new Set(processes('consume'));
  const names = new Set(processes('publish').filter((process) => consumers.has(process) && !isOwnClient(process)));
  if (names.size === 0) return new Map();
  const relays = new Map([...names].map((name) => [name, { met: new IdSet(), inputs: new IdSet() }]));
  const relayOn = lanes.map(({ process }) => relays.get(process));
  visitEvents(events(), (kind, id, source) => {
    const relay = kind < EVENT.hit && id !== NO_ID ? relayOn[source] : undefined;
    if (relay?.met.add(id) && stateOf(kind) === EVENT.deliver) relay.inputs.add(id);
  });
  return new Map([...relays].map(([name, { inputs }]) => [name, inputs]));
}
