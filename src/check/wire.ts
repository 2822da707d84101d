import { EVENT, type EventKind, isBystander, stateOf, visitEvents } from '../model/events.js';
import type { History } from '../model/history.js';
import { IdSet, NO_ID } from '../model/id-table.js';
import { FollowUps } from './follow-ups.js';

/** Beside the bits for the kinds of event. */
const [UNDELIVERED, CAME_AGAIN] = [1 << 14, 1 << 15];

/** What each id went through, from one pass over a run's events. */
export class Wire {
  /** For each fault of the scenario, the ids that it put at risk. */
  readonly hits: IdSet[];
  /** How often a fault acted. */
  readonly strikes: number;
  /** Publishes and deliveries whose id could not be read. */
  nameless = 0;
  /** Some id that crossed the wire. */
  sample: number | undefined;
  readonly followUps = new FollowUps();
  readonly deliveries: Uint8ClampedArray;
  readonly publishes: Uint8ClampedArray;
  /** When each id was first known to be accepted, and to be applied. 0 is never. */
  readonly acceptedAt: Float32Array;
  readonly appliedAt: Float32Array;
  private readonly kinds: Uint16Array;
  /** For each id, a bit for each queue that has delivered it. */
  private readonly sources: Uint32Array;

  constructor({ ids: { size }, lanes, notes, plan, events }: History) {
    this.hits = plan.faults.map(() => new IdSet());
    this.kinds = new Uint16Array(size);
    this.sources = new Uint32Array(size);
    this.deliveries = new Uint8ClampedArray(size);
    this.publishes = new Uint8ClampedArray(size);
    this.acceptedAt = new Float32Array(size);
    this.appliedAt = new Float32Array(size);
    const faultOf = notes.flatMap((note) => (note.type === 'strike' ? [note.fault] : []));
    this.strikes = faultOf.length;
    const ignored = lanes.map(({ process }) => isBystander(process));
    const autoAck = lanes.map((lane) => lane.role === 'consume' && lane.autoAck);
    const queues = [...new Set(lanes.flatMap((lane) => (lane.role === 'consume' ? lane.queue : [])))];
    const queueBit = lanes.map((lane) => (lane.role === 'consume' ? 1 << queues.indexOf(lane.queue) : 0));
    visitEvents(events(), (kind, id, source, atMs) => {
      if (kind === EVENT.hit) return void this.hits[faultOf[source]!]!.add(id);
      if (kind < EVENT.hit && ignored[source]) return;
      const state = stateOf(kind);
      if (id === NO_ID) return void (this.nameless += Number(state === EVENT.publish || state === EVENT.deliver));
      this.kinds[id]! |= (1 << kind) | (1 << state);
      if (kind < EVENT.hit) {
        this.sample ??= id;
        this.followUps.see(kind, id, lanes[source]!.process);
      }
      if (state === EVENT.deliver) this.noteDelivery(id, queueBit[source]!);
      if (kind === EVENT.publish) {
        this.publishes[id]!++;
        this.kinds[id]! |= UNDELIVERED;
      }
      if (kind === EVENT.publish || kind === EVENT.accepted) this.acceptedAt[id] ||= atMs;
      if (kind === EVENT.ack || kind === EVENT.applied || (state === EVENT.deliver && autoAck[source]))
        this.appliedAt[id] ||= atMs;
    });
  }

  has(id: number, kind: EventKind): boolean {
    return (this.kinds[id]! & (1 << kind)) !== 0;
  }

  crossed(id: number): boolean {
    return this.has(id, EVENT.publish) || this.has(id, EVENT.deliver);
  }

  /** No delivery followed its last publish, whatever earlier stages of a pipeline got. */
  isUndelivered(id: number): boolean {
    return (this.kinds[id]! & UNDELIVERED) !== 0;
  }

  /** One queue delivered it more than once. */
  cameAgain(id: number): boolean {
    return (this.kinds[id]! & CAME_AGAIN) !== 0;
  }

  private noteDelivery(id: number, queueBit: number): void {
    this.deliveries[id]!++;
    this.kinds[id] = (this.kinds[id]! & ~UNDELIVERED) | (this.sources[id]! & queueBit ? CAME_AGAIN : 0);
    this.sources[id]! |= queueBit;
  }
}
