import { EVENT, isOwnClient, type PublishLane, visitEvents } from '../../model/events.js';
import { wasCutShort } from '../../model/history.js';
import { IdSet } from '../../model/id-table.js';
import { plural } from '../../model/text.js';
import type { Facts } from '../facts.js';
import { relaysIn } from './relays.js';
import { channelsOf, type Detector, groupBy, type Suspicion } from './suspicion.js';

const [UNSENT, UNCONFIRMED, RETURNED, NACKED, SAFE] = [0, 1, 2, 3, 4];

const KINDS = [
  {
    state: RETURNED,
    code: 'returned-not-resent',
    what: 'that the broker returned',
    fix: 'A returned message is confirmed too. Match the return by its id, and keep that message as not sent.',
  },
  {
    state: NACKED,
    code: 'nacked-not-resent',
    what: 'that the broker nacked',
    fix: 'Send a nacked message again. Match confirms to messages by sequence number, as they may come out of order.',
  },
  {
    state: UNCONFIRMED,
    code: 'unconfirmed-not-resent',
    what: 'whose confirm never came',
    fix: 'Keep each message, in storage that outlives the process, until its confirm comes. After a timeout, a closed channel or a restart, send it again. Confirms may come out of order, so match them by sequence number.',
  },
];

/** Messages whose last publish did not succeed: where they began, or in a process that passes them on. */
export const notResent: Detector = (facts) => {
  if (wasCutShort(facts.history.ending)) return [];
  const relays = relaysIn(facts.history);
  const inputsOn = facts.history.lanes.map(({ process }) => relays.get(process));
  const passedOn = [...relays.values()].flatMap((inputs) =>
    leftUnsent(facts, (source, id) => inputsOn[source] === inputs && inputs.has(id)),
  );
  return [
    ...leftUnsent(facts, (source, id) => !inputsOn[source]?.has(id)),
    // An input that was not acked comes again, and may need no publish then.
    ...passedOn.map((suspicion) => ({ ...suspicion, leadsTo: ['lost' as const], onlyIfGuilty: true })),
  ];
};

function leftUnsent({ history, classes }: Facts, isOnHop: (source: number, id: number) => boolean): Suspicion[] {
  const { lanes, ids, ending } = history;
  const states = new Uint8Array(ids.size);
  const lastLane = new Uint32Array(ids.size);
  const watched = lanes.map((lane) => lane.role === 'publish' && lane.safety !== 'none' && !isOwnClient(lane.process));
  const fed = lanes.map((lane) => lane.role === 'publish' && isOwnClient(lane.process));
  visitEvents(history.events(), (kind, id, source, atMs) => {
    if (kind > EVENT.return || !classes.accepted[id] || states[id] === SAFE || atMs > ending.atMs) return;
    if (!isOnHop(source, id)) return;
    if (fed[source]) states[id] = SAFE;
    if (!watched[source]) return;
    lastLane[id] = source;
    if (kind === EVENT.confirm) states[id] = states[id] === RETURNED ? RETURNED : SAFE;
    else states[id] = kind === EVENT.publish ? UNCONFIRMED : kind === EVENT.nack ? NACKED : RETURNED;
  });
  const open: number[] = [];
  states.forEach((state, id) => state !== SAFE && state !== UNSENT && open.push(id));
  return KINDS.flatMap(({ state, code, what, fix }) =>
    [
      ...groupBy(
        open.filter((id) => states[id] === state),
        (id) => lanes[lastLane[id]!]!.process,
      ),
    ].map(([process, left]) => {
      const set = IdSet.of(left);
      const channels = channelsOf(left.map((id) => lanes[lastLane[id]!] as PublishLane));
      const message = `${process} never sent again ${plural(left.length, 'message')} ${what}, on ${channels}; "${ids.text(left[0]!)}" is one.`;
      return {
        code,
        process,
        message,
        fix,
        leadsTo: ['lost' as const, 'stalled' as const],
        touches: (id: number) => set.has(id),
      };
    }),
  );
}
