import { setTimeout as sleep } from 'node:timers/promises';
import { type Injection, Moot, type Stage } from '../faults/fault.js';
import { EVENT, type Recorder } from '../model/events.js';
import { IdSet } from '../model/id-table.js';
import type { Packet } from '../proxy/link.js';
import type { Random } from '../system/random.js';
import type { Trigger } from './trigger.js';

export interface FiringContext {
  stage: Stage;
  recorder: Recorder;
  /** Aborted when the run ends. */
  ending: AbortSignal;
  random: Random;
  /** Called when the fault acts. Gives the strike's number in the run. */
  onStrike(): number;
}

/** One go of one fault, from its first act to its heal. */
export class Firing {
  readonly hits = new IdSet();
  strike: number | undefined;
  moot: string | undefined;

  constructor(
    private readonly trigger: Trigger,
    private readonly context: FiringContext,
  ) {}

  /** `inherited` are ids that the fault before put at risk, and that are at risk again during its recovery. */
  async run(packet: Packet | undefined, inherited: Iterable<number>): Promise<void> {
    const { trigger } = this;
    const { stage, recorder, ending, random, onStrike } = this.context;
    const removals: (() => void)[] = [];
    const record = (id: number): void => recorder.event(EVENT.hit, id, this.strike!);
    const injection: Injection = {
      ...stage,
      packet,
      process: trigger.process,
      forMs: trigger.spec.forMs,
      turn: trigger.fired,
      random,
      covers: (link) => trigger.covers(link),
      strike: (text) => {
        this.strike = onStrike();
        recorder.note({ type: 'strike', strike: this.strike, fault: trigger.index, text });
        for (const id of this.hits) record(id);
        injection.hit(inherited);
      },
      hit: (ids) => {
        for (const id of ids) if (this.hits.add(id) && this.strike !== undefined) record(id);
      },
      intercept: (interceptor, lasting) => {
        const remove = stage.proxy.intercept(interceptor);
        // A lasting one stays while the app is stopped, or a stalled app could catch up in its last moments.
        if (!lasting) removals.push(remove);
        return remove;
      },
      wait: (ms) => sleep(ms, undefined, { signal: ending }).catch(() => {}),
    };
    try {
      await trigger.spec.fault.inject(injection, trigger.spec.options);
      if (this.strike !== undefined) recorder.note({ type: 'heal', strike: this.strike });
    } catch (error) {
      if (!(error instanceof Moot)) throw error;
      this.moot = error.message;
    } finally {
      for (const remove of removals) remove();
    }
  }
}
