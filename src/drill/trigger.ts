import { METHOD } from '../amqp/frames.js';
import { countOf, type ScheduledFault } from '../faults/scheduled.js';
import { isBystander, type Step } from '../model/events.js';
import { IdSet, NO_ID } from '../model/id-table.js';
import type { Packet } from '../proxy/link.js';

/** A soak repeats the scenario in rounds; any other run is one round. */
export interface Rounds {
  count: number;
  messages: number;
  ms: number;
}

/** For processes that see only some of the messages: how many, by process and step. Their shares count against that. */
export type Reach = ReadonlyMap<string, number>;

const SET_UP = new Set<number>([
  METHOD.channelOpen,
  METHOD.exchangeDeclare,
  METHOD.queueDeclare,
  METHOD.queueBind,
  METHOD.qos,
  METHOD.consume,
  METHOD.confirmSelect,
]);
const DEFAULT_EVERY_MS = 1000;

/** Decides at which frame one fault is due, for one process or for all. */
export class Trigger {
  /** `waiting`: for a time or another fault. `counting`: frames. `aiming`: due, and waiting for a frame to act on. */
  state: 'waiting' | 'counting' | 'aiming' | 'busy' | 'done' = 'waiting';
  fired = 0;
  /** Whether the step that it counts has happened at all, and a frame that it could act on. */
  sawStep = false;
  sawTarget = false;
  private readonly step: Step | undefined;
  private readonly seen = new IdSet();
  private setUpFrames = 0;

  constructor(
    readonly index: number,
    readonly spec: ScheduledFault,
    readonly process: string | undefined,
    private readonly rounds: Rounds,
    private readonly reach?: Reach,
    /** It counts the frames of the whole process, and acts on this replica alone. */
    private readonly replica?: number,
  ) {
    this.step = typeof spec.at === 'object' && 'step' in spec.at ? spec.at.step : undefined;
    if (this.step) this.state = 'counting';
  }

  get isSpent(): boolean {
    return this.fired >= this.spec.times * this.rounds.count;
  }

  /** Its entry for a `Reach`, if its process took the step too seldom for it ever to come. */
  get shortfall(): [site: string, ids: number] | undefined {
    const fellShort = this.process !== undefined && this.sawStep && this.fired === 0 && this.seen.size < this.threshold;
    return fellShort ? [this.site, this.seen.size] : undefined;
  }

  /** Which firing of its round comes next, from 0. */
  get turn(): number {
    return this.fired % this.spec.times;
  }

  /** How long after the last firing the next is due, if a clock and not a count decides that. */
  get repeatAfterMs(): number | undefined {
    const { every, at } = this.spec;
    if (this.turn === 0) return undefined;
    if (every) return 'ms' in every ? every.ms : undefined;
    return this.step || at === 'recovery' ? undefined : DEFAULT_EVERY_MS;
  }

  /** For a trigger that is a time: how long after the first message its next round is due. */
  get roundAtMs(): number | undefined {
    const { at } = this.spec;
    return typeof at === 'object' && 'ms' in at ? this.round * this.rounds.ms + at.ms : undefined;
  }

  /** Whether a cumulative frame must be taken apart, for the fault to land on one message of it. */
  wantsSingles(packet: Packet): boolean {
    if (this.state === 'aiming') return this.canActOn(packet);
    return this.state === 'counting' && this.counts(packet) && this.seen.size + packet.entries.length >= this.threshold;
  }

  /** Counts the frame, and says whether the fault is due at it. */
  offer(packet: Packet): boolean {
    const counts = this.counts(packet);
    if (counts) {
      for (const { id } of packet.entries) this.seen.add(id);
      this.sawStep = true;
    }
    this.sawTarget ||= this.canActOn(packet);
    if (packet.link.doomed || !packet.link.isOpen) return false;
    if (this.state === 'aiming') return this.canActOn(packet);
    if (this.state !== 'counting') return false;
    if (this.step) return counts && this.seen.size >= this.threshold;
    if (!packet.toBroker || !SET_UP.has(packet.command.method) || !this.covers(packet.link)) return false;
    if (++this.setUpFrames < this.threshold) return false;
    this.setUpFrames = 0;
    return true;
  }

  covers({ client }: Pick<Packet['link'], 'client'>): boolean {
    if (this.replica !== undefined && client.replica !== this.replica) return false;
    return !client.isOwn && (this.process === undefined || client.process === this.process);
  }

  canActOn(packet: Packet): boolean {
    return (
      packet.step !== undefined &&
      (this.spec.fault.on?.includes(packet.step) ?? false) &&
      hasId(packet) &&
      this.covers(packet.link)
    );
  }

  private get site(): string {
    return `${this.process} ${this.step}`;
  }

  private get round(): number {
    return Math.floor(this.fired / this.spec.times);
  }

  private get threshold(): number {
    const { at, every } = this.spec;
    const messages = this.reach?.get(this.site) ?? this.rounds.messages;
    const first = typeof at === 'object' && 'step' in at ? this.round * messages + countOf(at, messages) : 1;
    return first + this.turn * (every && !('ms' in every) ? countOf(every, messages) : 1);
  }

  private counts(packet: Packet): boolean {
    if (!this.step || packet.step === undefined) return false;
    const autoAcked = this.step === 'ack' && packet.step === 'deliver' && packet.entries[0]!.tag === 0;
    const { process } = packet.link.client;
    return (
      (packet.step === this.step || autoAcked) &&
      hasId(packet) &&
      (this.process === undefined ? !isBystander(process) : process === this.process)
    );
  }
}

function hasId({ entries }: Packet): boolean {
  return entries.some(({ id }) => id !== NO_ID);
}
