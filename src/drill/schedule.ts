import { setMaxListeners } from 'node:events';
import type { Stage } from '../faults/fault.js';
import { EACH_PROCESS, type ScheduledFault } from '../faults/scheduled.js';
import type { Recorder } from '../model/events.js';
import type { Packet } from '../proxy/link.js';
import type { Pass } from '../proxy/proxy.js';
import { singles } from '../proxy/reading.js';
import { type Random, seeded } from '../system/random.js';
import { Firing } from './firing.js';
import { type Reach, type Rounds, Trigger } from './trigger.js';

export interface ScheduleOptions {
  faults: ScheduledFault[];
  rounds: Rounds;
  reach?: Reach;
  seed: number;
  stage: Stage;
  recorder: Recorder;
  announce(text: string): void;
}

/** Fires a scenario's faults as their triggers come. */
export class Schedule {
  /** The first thing that went wrong in a fault. */
  failure: unknown;
  private readonly triggers: Trigger[];
  private live: Trigger[];
  private readonly randoms: Random[];
  private readonly latest: (Firing | undefined)[] = [];
  private readonly running = new Set<Promise<void>>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private readonly moot = new Map<Trigger, string>();
  private readonly ending = new AbortController();
  private delayed = 0;
  private strikes = 0;
  private firstMessageAt: number | undefined;

  constructor(private readonly options: ScheduleOptions) {
    const { faults, rounds, reach, stage, seed } = options;
    setMaxListeners(0, this.ending.signal);
    this.triggers = faults.flatMap((spec, index) => {
      if (spec.process !== EACH_PROCESS) return new Trigger(index, spec, spec.process, rounds, reach);
      return stage.app.processes.flatMap(({ name, replicas }) =>
        spec.fault.everyReplica
          ? Array.from({ length: replicas }, (_, replica) => new Trigger(index, spec, name, rounds, reach, replica))
          : new Trigger(index, spec, name, rounds, reach),
      );
    });
    this.live = this.triggers;
    this.randoms = this.triggers.map((_, index) => seeded(seed + index));
  }

  /** Whether some fault is acting, or about to. */
  get isActive(): boolean {
    return this.running.size > 0 || this.delayed > 0;
  }

  /** The processes that saw too few messages for a trigger of theirs to come. */
  get shortfalls(): Reach {
    return new Map(this.triggers.flatMap(({ shortfall }) => (shortfall ? [shortfall] : [])));
  }

  readonly gate = (packet: Packet, pass: Pass): void => {
    if (this.live.length === 0) return pass(packet);
    if (packet.step && this.firstMessageAt === undefined) {
      this.firstMessageAt = performance.now();
      for (const trigger of this.live) if (trigger.roundAtMs !== undefined) this.rearm(trigger);
    }
    const parts =
      packet.entries.length > 1 && this.live.some((trigger) => trigger.wantsSingles(packet))
        ? singles(packet)
        : undefined;
    if (parts) for (const part of parts) this.offer(part, pass);
    else this.offer(packet, pass);
  };

  /** Disarms the triggers, heals what is still active, and notes which faults had nothing to act on. */
  async stop(): Promise<void> {
    if (this.ending.signal.aborted) return;
    this.live = [];
    this.ending.abort();
    for (const timer of this.timers) clearTimeout(timer);
    await Promise.all(this.running);
    const reasons: (string | undefined)[] = [];
    for (const [fault, spec] of this.options.faults.entries()) {
      const own = this.triggers.filter(({ index }) => index === fault);
      const causes = own.map((trigger) => this.moot.get(trigger) ?? nothingToActOn(trigger));
      const text = causes.includes(undefined)
        ? undefined
        : (own.map((trigger) => this.moot.get(trigger)).find(Boolean) ?? causes[0]);
      reasons[fault] = text ?? (typeof spec.at === 'string' ? reasons[fault - 1] : undefined);
      if (reasons[fault]) this.options.recorder.note({ type: 'moot', fault, text: reasons[fault] });
    }
  }

  private offer(packet: Packet, pass: Pass): void {
    let due: Trigger[] | undefined;
    for (const trigger of this.live) if (trigger.offer(packet)) (due ??= []).push(trigger);
    if (!due) return pass(packet);
    const isEarly = ({ spec: { fault } }: Trigger): boolean => fault.early === true || fault.on !== undefined;
    for (const trigger of due) if (isEarly(trigger)) this.becomeDue(trigger, packet);
    pass(packet);
    packet.link.flowOf(packet).flush();
    for (const trigger of due) if (!isEarly(trigger)) this.becomeDue(trigger, packet);
  }

  private becomeDue(trigger: Trigger, packet?: Packet): void {
    const { afterMs, fault } = trigger.spec;
    const aimOrFire = (frame: Packet | undefined): void => {
      if (fault.on && !(frame && trigger.canActOn(frame))) trigger.state = 'aiming';
      else this.fire(trigger, frame);
    };
    if (afterMs === 0 || trigger.state === 'aiming') return aimOrFire(packet);
    trigger.state = 'busy';
    this.delayed++;
    this.later(afterMs, () => {
      this.delayed--;
      // By now that frame has passed, and a fault that acts on one needs the next.
      aimOrFire(fault.on ? undefined : packet);
    });
  }

  private fire(trigger: Trigger, packet: Packet | undefined): void {
    const { stage, recorder, announce } = this.options;
    const { index, spec } = trigger;
    trigger.state = 'busy';
    const firing = new Firing(trigger, {
      stage,
      recorder,
      ending: this.ending.signal,
      random: this.randoms[this.triggers.indexOf(trigger)]!,
      onStrike: () => {
        if (trigger.fired++ === 0) announce(spec.fault.name);
        this.latest[index] = firing;
        for (const next of this.followers(index, 'recovery')) next.state = 'counting';
        return this.strikes++;
      },
    });
    const run = firing
      .run(packet, (spec.at === 'recovery' && this.latest[index - 1]?.hits) || [])
      .then(() => this.afterFiring(trigger, firing))
      .catch((error: unknown) => void (this.failure ??= error))
      .finally(() => this.running.delete(run));
    this.running.add(run);
  }

  private afterFiring(trigger: Trigger, { moot, strike }: Firing): void {
    if (this.ending.signal.aborted) return;
    if (moot) this.moot.set(trigger, moot);
    if (moot || trigger.isSpent) {
      trigger.state = 'done';
      this.live = this.live.filter(({ state }) => state !== 'done');
    } else this.rearm(trigger, strike === undefined);
    if (strike !== undefined) for (const next of this.followers(trigger.index, 'healed')) this.becomeDue(next);
  }

  private rearm(trigger: Trigger, missed = false): void {
    const { repeatAfterMs, roundAtMs, turn, spec } = trigger;
    const untilRound = roundAtMs === undefined ? undefined : this.firstMessageAt! + roundAtMs - performance.now();
    const delay = repeatAfterMs ?? untilRound;
    const followsAnother = typeof spec.at === 'string' && (turn === 0 || spec.at === 'healed');
    trigger.state = delay !== undefined || followsAnother ? 'waiting' : 'counting';
    // A fault that found nobody connected tries again shortly.
    if (delay !== undefined) this.later(Math.max(delay, missed ? 50 : 0), () => this.becomeDue(trigger));
  }

  private followers(index: number, at: 'recovery' | 'healed'): Trigger[] {
    return this.live.filter(
      (next) => next.index === index + 1 && next.spec.at === at && next.state === 'waiting' && next.turn === 0,
    );
  }

  private later(ms: number, act: () => void): void {
    const timer = setTimeout(() => {
      this.timers.delete(timer);
      act();
    }, ms);
    this.timers.add(timer);
  }
}

const STEP_NOUNS = { publish: 'publishes', confirm: 'confirms', deliver: 'deliveries', ack: 'acks' };

function nothingToActOn({ spec: { at, fault, process }, fired, sawStep, sawTarget }: Trigger): string | undefined {
  if (fired > 0) return undefined;
  const who = process === undefined || process === EACH_PROCESS ? 'the app' : process;
  if (typeof at === 'object' && 'step' in at && !sawStep) return `${who} has no ${STEP_NOUNS[at.step]}`;
  return fault.on && !sawTarget ? `${who} has no ${STEP_NOUNS[fault.on[0]!]}` : undefined;
}
