import { FollowUps } from '../check/follow-ups.js';
import type { HistoryWriter } from '../history/writer.js';
import {
  EVENT,
  type EventKind,
  type Happening,
  isBystander,
  type Lane,
  type Recorder,
  stateOf,
} from '../model/events.js';
import { grown, NO_ID } from '../model/id-table.js';

const bit = (kind: EventKind): number => 1 << kind;

/** Records the run, and keeps just enough in memory to tell progress from going round in circles. */
export class Traffic implements Recorder {
  readonly lanes: Lane[] = [];
  readonly followUps = new FollowUps();
  /** Grows each time that an id reaches a state that it has not been in. */
  progress = 0;
  /** The most times that one id has been delivered again since the last progress. */
  longestLoop = 0;
  /** Whether any id has been delivered more than once. */
  hasRepeats = false;
  /** Ids whose publisher asked for a confirm and has had none, so that it may yet send them again. */
  awaitingConfirm = 0;
  private states: Uint32Array = new Uint32Array(1024);
  private readonly repeats = new Map<number, number>();

  constructor(private readonly writer: HistoryWriter) {}

  lane(lane: Lane): number {
    this.lanes.push(lane);
    return this.writer.lane(lane);
  }

  note(happening: Happening): void {
    this.writer.note(happening);
  }

  event(kind: EventKind, id: number, source: number): void {
    this.writer.event(kind, id, source);
    if (id === NO_ID || kind === EVENT.hit) return;
    const lane = kind < EVENT.hit ? this.lanes[source] : undefined;
    if (lane && isBystander(lane.process)) return;
    if (lane) this.followUps.see(kind, id, lane.process);
    this.states = grown(this.states, id + 1);
    const before = this.states[id]!;
    const state = stateOf(kind);
    if (before & bit(state)) {
      if (state === EVENT.deliver) this.countRepeat(id);
      return;
    }
    this.states[id] = before | bit(state) | (lane?.role === 'consume' && lane.autoAck ? bit(EVENT.ack) : 0);
    if (kind === EVENT.publish && lane?.role === 'publish' && lane.safety !== 'none') this.awaitingConfirm++;
    if (kind === EVENT.confirm && this.awaitingConfirm > 0) this.awaitingConfirm--;
    this.advance();
  }

  has(id: number, kind: EventKind): boolean {
    return ((this.states[id] ?? 0) & bit(kind)) !== 0;
  }

  advance(): void {
    this.progress++;
    if (this.longestLoop === 0) return;
    this.longestLoop = 0;
    this.repeats.clear();
  }

  queued(): number[] {
    const ids: number[] = [];
    const settled = bit(EVENT.ack) | bit(EVENT.reject);
    this.states.forEach((state, id) => state & bit(EVENT.publish) && !(state & settled) && ids.push(id));
    return ids;
  }

  private countRepeat(id: number): void {
    this.hasRepeats = true;
    this.repeats.set(id, (this.repeats.get(id) ?? 0) + 1);
    this.longestLoop = Math.max(this.longestLoop, this.repeats.get(id)!);
  }
}
