import { EVENT, type EventKind, isBystander, type Lane, type Note, OWN_CLIENT, visitEvents } from '../model/events.js';
import type { History } from '../model/history.js';
import type { Story, StoryStep } from '../model/result.js';
import { OUTCOMES } from './classify.js';
import type { Facts } from './facts.js';

/** A message in a requeue loop has thousands of events, and all look alike. */
const EVENTS_KEPT = 200;
const STEPS_TOLD = { first: 30, last: 10 };

interface Seen {
  kind: EventKind;
  source: number;
  atMs: number;
}

/** What happened to each of these ids, across app, wire, faults and broker. */
export function storiesOf(facts: Facts, ids: number[]): Story[] {
  const seen = new Map(ids.map((id) => [id, { events: [] as Seen[], more: 0 }]));
  const [lowest, highest] = [Math.min(...ids), Math.max(...ids)];
  visitEvents(facts.history.events(), (kind, id, source, atMs) => {
    const own = id >= lowest && id <= highest ? seen.get(id) : undefined;
    if (own && own.events.push({ kind, source, atMs }) > EVENTS_KEPT)
      own.more += own.events.splice(EVENTS_KEPT / 2, 1).length;
  });
  return [...seen].map(([id, { events, more }]) => {
    const steps = [...events.flatMap((event) => stepOf(event, facts.history)), ...contextOf(events, facts.history)];
    return {
      id: facts.history.ids.text(id),
      classes: facts.classes.services.map(({ name, codes }) => ({ service: name, class: OUTCOMES[codes[id]!]! })),
      steps: shortened(
        steps.toSorted((a, b) => a.atMs - b.atMs),
        more,
      ),
      ending: endingOf(id, facts),
    };
  });
}

function stepOf({ kind, source, atMs }: Seen, { lanes, notes, plan }: History): StoryStep[] {
  if (kind === EVENT.accepted) return [{ atMs, from: 'ledger', text: 'accepted, and not yet published' }];
  if (kind === EVENT.applied) return [{ atMs, from: 'ledger', text: 'applied, and not yet acked' }];
  if (kind === EVENT.hit) {
    const strike = notes.find((note) => note.type === 'strike' && note.strike === source) as Note & { type: 'strike' };
    return [{ atMs, from: 'fault', text: `${plan.faults[strike.fault]!.fault} ${strike.text}` }];
  }
  const lane = lanes[source]!;
  if (lane.process === OWN_CLIENT.audit) return [];
  const fromClient = ([EVENT.publish, EVENT.ack, EVENT.reject, EVENT.requeue] as number[]).includes(kind);
  const [from, to] = fromClient ? [lane.process, 'broker'] : ['broker', lane.process];
  return [{ atMs, from, to, text: frameText(kind, lane) }];
}

function frameText(kind: EventKind, lane: Lane): string {
  if (lane.role === 'consume') {
    if (kind === EVENT.ack) return 'ack';
    if (kind === EVENT.reject || kind === EVENT.requeue)
      return kind === EVENT.reject ? 'reject, without requeue' : 'reject, with requeue';
    return `${kind === EVENT.redeliver ? 'redeliver' : 'deliver'} from ${lane.queue}${lane.autoAck ? ' (auto-ack)' : ''}`;
  }
  if (kind === EVENT.confirm) return lane.safety === 'tx' ? 'commit-ok' : 'confirm';
  if (kind === EVENT.nack) return lane.safety === 'tx' ? 'rollback-ok' : 'nack';
  if (kind === EVENT.return) return 'return, as unroutable';
  const risks = [
    lane.safety === 'none' && 'no confirms',
    !lane.persistent && 'transient',
    !lane.mandatory && 'not mandatory',
  ].filter(Boolean);
  const route =
    lane.exchange === ''
      ? (lane.routingKey ?? 'the default exchange')
      : [lane.exchange, lane.routingKey].filter(Boolean).join(' / ');
  return `publish to ${route}${risks.length > 0 ? ` (${risks.join(', ')})` : ''}`;
}

/** What befell the connections and processes that had the message, while its fate was open. */
function contextOf(events: Seen[], { lanes, notes, ending }: History): StoryStep[] {
  const frames = events.filter(({ kind, source }) => kind < EVENT.hit && !isBystander(lanes[source]!.process));
  const lastOn = new Map(frames.map((event) => [lanes[event.source]!.connection, event]));
  const hits = events.filter(({ kind }) => kind === EVENT.hit);
  const closed: number[] = [EVENT.confirm, EVENT.ack, EVENT.reject];
  const isOpen = (connection: number, atMs: number): boolean => {
    const last = lastOn.get(connection);
    return (
      last !== undefined &&
      atMs >= last.atMs &&
      (!closed.includes(last.kind) || hits.some((hit) => Math.abs(hit.atMs - last.atMs) < 1))
    );
  };
  const since = events[0]?.atMs ?? 0;
  const told = new Set<string>();
  return notes.flatMap((note): StoryStep[] => {
    const { atMs } = note;
    if (atMs < since || atMs >= ending.atMs) return [];
    if (note.type === 'disconnect' && isOpen(note.connection, atMs))
      return [{ atMs, from: note.process, text: `connection ended: ${note.cause}` }];
    if (note.type === 'channel-error' && isOpen(note.connection, atMs))
      return [{ atMs, from: 'broker', to: note.process, text: `channel closed: ${note.cause}` }];
    if (note.type === 'process-end' && !note.cause.endsWith(' 0') && !told.has(note.process)) {
      told.add(note.process);
      return events.length === 0 || hits.length > 0 ? [{ atMs, from: note.process, text: note.cause }] : [];
    }
    // A message that no consumer got may be waiting for one that has gone.
    const undelivered = !frames.some(({ source }) => lanes[source]!.role === 'consume');
    return note.type === 'consumer-end' && undelivered && note.cause.startsWith('the broker')
      ? [{ atMs, from: note.process, text: `stopped consuming ${note.queue}: ${note.cause}` }]
      : [];
  });
}

function shortened(steps: StoryStep[], dropped: number): StoryStep[] {
  const omitted = steps.length - STEPS_TOLD.first - STEPS_TOLD.last;
  if (omitted <= 1) return steps;
  const gap = { atMs: steps[STEPS_TOLD.first]!.atMs, from: '…', text: `${omitted + dropped} more steps` };
  return [...steps.slice(0, STEPS_TOLD.first), gap, ...steps.slice(-STEPS_TOLD.last)];
}

function endingOf(id: number, { history, classes, wire }: Facts): string {
  const times = (count: number): string =>
    ['never', 'once', 'twice'][count] ?? `${count}${count === 255 ? ' or more' : ''} times`;
  const held = history.listings.filter(
    ({ place, ids }) => place !== 'accepted' && place !== 'applied' && ids.includes(id),
  );
  const places = held.map(({ place, name }) => (place === 'queue' ? `the queue ${name}` : `the ${place} ledger`));
  const applied = classes.services.map(
    ({ name, applied: counts }) =>
      `${counts[id] ? `applied ${times(counts[id]!)}` : 'never applied'}${name && ` by ${name}`}`,
  );
  const unplaced = classes.services.some(({ applied: counts }) => !counts[id]) && 'in no queue or ledger that was read';
  const parts = [
    classes.accepted[id] ? 'accepted' : 'never accepted',
    !wire.crossed(id) && 'never published',
    ...applied,
    places.length > 0 ? `still in ${[...new Set(places)].join(' and ')}` : unplaced,
  ];
  return parts.filter(Boolean).join(', ');
}
