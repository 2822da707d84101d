import { randomBytes } from 'node:crypto';
import { Connection } from '../amqp/connection.js';
import type { Workspace } from '../broker/broker.js';
import type { ConfirmCase, ConfirmSettings } from '../model/bench-result.js';
import type { Progress } from '../model/progress.js';
import { plural } from '../model/text.js';
import type { Cleanup } from '../system/cleanup.js';
import { AuditedQueue } from './audited-queue.js';
import { Lane, type Phase } from './lane.js';
import type { Latencies } from './latencies.js';
import { withRoundTrip } from './round-trip.js';
import { type Bounds, Schedule } from './schedule.js';

/** A case, and the histograms that all its repeats record into. */
export interface Subject {
  one: ConfirmCase;
  latencies: Latencies;
  waits: Latencies | undefined;
}

export type Figures = Record<
  'messages' | 'perSecond' | 'cpuUsPerMessage' | 'missing' | 'nacked' | 'resent' | 'duplicates' | 'unsent',
  number
>;

/** One run of one case: a warm-up, the measured phase, and an audit of every queue that they filled. */
export class Trial {
  private readonly lanes: Lane[] = [];
  private queue: AuditedQueue | undefined;
  private readonly audit = { missing: 0, duplicates: 0 };

  constructor(
    private readonly cleanup: Cleanup,
    private readonly workspace: Workspace,
    private readonly subject: Subject,
    private readonly settings: ConfirmSettings,
  ) {}

  async run(progress: Progress): Promise<Figures> {
    const { warmupMs, rate, nackRate } = this.settings;
    const { one, latencies, waits } = this.subject;
    await this.connect();
    if (warmupMs > 0) await this.publish(phaseOf({ durationMs: warmupMs, rate }));
    const phase = { ...phaseOf(this.settings), nackRate, latencies, waits };
    const { schedule, counts } = phase;
    const ticker = setInterval(() => progress.detail(plural(counts.messages, 'message')), 1000);
    this.cleanup.defer(() => clearInterval(ticker));
    const cpuUs = await this.publish(phase);
    await this.retireQueue();
    let unsent = 0;
    for (const { nextIndex } of this.lanes) {
      unsent += schedule.recordUnsent(nextIndex, one.publishers, one.mode === 'none' ? undefined : latencies);
    }
    const perSecond = schedule.perSecond(counts.messages);
    return { ...counts, ...this.audit, unsent, perSecond, cpuUsPerMessage: cpuUs / counts.messages };
  }

  private async connect(): Promise<void> {
    const { one } = this.subject;
    const endpoints = await withRoundTrip(this.cleanup, this.workspace.endpoints, this.settings.latencyMs);
    const body = randomBytes(one.size);
    for (let index = 0; index < one.publishers; index++) {
      const lane = new Lane(await Connection.open(endpoints[index % endpoints.length]!), one, this.settings, body);
      this.cleanup.defer(() => lane.close());
      this.lanes.push(lane);
      await lane.open();
    }
  }

  /** Gives the microseconds of CPU that it took. Neither that nor the clock runs while a full queue is replaced. */
  private async publish(phase: Phase): Promise<number> {
    const { one } = this.subject;
    const { schedule } = phase;
    for (const [index, lane] of this.lanes.entries()) lane.nextIndex = index;
    for (let cpuUs = 0; ;) {
      if (this.queue?.isFull(performance.now())) await this.retireQueue();
      const queue = (this.queue ??= await AuditedQueue.declare(this.workspace, one, this.settings));
      const before = process.cpuUsage();
      schedule.start();
      await Promise.all(this.lanes.map((lane) => lane.run(phase, queue)));
      const { user, system } = process.cpuUsage(before);
      cpuUs += user + system;
      // With no confirms, the clock runs until the queue has the messages, or it would time the socket's buffer.
      const endedAt = one.mode === 'none' ? (await queue.count()).at : performance.now();
      schedule.stop(endedAt);
      if (!this.lanes.some(({ nextIndex }) => schedule.includes(nextIndex, endedAt))) return cpuUs;
    }
  }

  private async retireQueue(): Promise<void> {
    const { missing, duplicates } = await this.queue!.auditAndDelete();
    this.audit.missing += missing;
    this.audit.duplicates += duplicates;
    this.queue = undefined;
  }
}

function phaseOf(bounds: Bounds): Phase {
  return { schedule: new Schedule(bounds), nackRate: 0, counts: { messages: 0, nacked: 0, resent: 0 } };
}
