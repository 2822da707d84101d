import { setTimeout as sleep } from 'node:timers/promises';
import type { RedriveResult } from '../model/dlq-results.js';
import { CannotRunError, UsageError } from '../model/errors.js';
import { type Progress, SILENT } from '../model/progress.js';
import { formatCount } from '../model/text.js';
import { withCleanup } from '../system/cleanup.js';
import { Counter } from './counter.js';
import { type Filter, matcher } from './filter.js';
import { requireCounts } from './inspect.js';
import type { Letter } from './reader.js';
import type { Sent } from './sender.js';
import { checkQueueName, Source, type SourceOptions } from './source.js';
import { Target } from './target.js';

export interface RedriveOptions extends SourceOptions {
  /** Only says what would be moved. */
  dryRun?: boolean;
  filter?: Filter;
  /** The most messages to move. */
  limit?: number;
  /** The most messages to move in a second. */
  rate?: number;
  /** Sends every message here, not to the queue that it died in. */
  to?: string;
  /** Moves a user_id or a CC header aside where the broker would not take the message with it. */
  allowAltered?: boolean;
  progress?: Progress;
}

type Tally = Omit<RedriveResult['targets'][number], 'count'>;

const BATCHES_A_SECOND = 10;

/** Sends dead letters back to the queues that they died in. Each is removed only once its copy is confirmed. */
export async function redrive(options: RedriveOptions): Promise<RedriveResult> {
  const { queue, to } = options;
  if (to !== undefined) checkQueueName(to);
  if (to === queue) throw new UsageError('bad-flag', '--to must name another queue than the one to redrive.');
  return withCleanup(async (cleanup) => {
    const source = await Source.open(cleanup, options);
    if (source.declaration.type === 'stream')
      throw new CannotRunError('stream', `"${queue}" is a stream, and a message cannot be taken out of one.`);
    if (to !== undefined) await requireCounts(source.connection, to);
    return new Redrive(source, options).run();
  });
}

class Redrive {
  private readonly startedAt = performance.now();
  private readonly targets = new Map<string, Target>();
  private readonly movedTo = new Map<string, number>();
  private readonly tally = new Counter<Tally>();
  private readonly matches: (letter: Letter) => boolean;
  private paced = { at: 0, moved: 0 };
  private moved = 0;
  private failed = 0;

  constructor(
    private readonly source: Source,
    private readonly options: RedriveOptions,
  ) {
    this.matches = matcher(options.filter);
  }

  async run(): Promise<RedriveResult> {
    const { source } = this;
    const { queue, dryRun = false, limit, rate } = this.options;
    const notRead = (dryRun && source.whyNotLook) || null;
    if (!dryRun) await source.copier();
    const readAhead = limit === undefined && rate === undefined;
    if (!notRead) await source.walk({ wanted: () => this.wanted(), handle: (batch) => this.handle(batch), readAhead });
    return {
      schemaVersion: 1,
      queue,
      type: source.declaration.type,
      dryRun,
      depth: source.counts.messageCount,
      read: source.read,
      notRead,
      moved: this.moved,
      skipped: source.read - this.moved - this.failed,
      failed: this.failed,
      targets: this.tally.mostFirst(),
      warnings: [...source.warnings],
      durationMs: Math.round(performance.now() - this.startedAt),
    };
  }

  private get allowance(): number {
    return (this.options.limit ?? Infinity) - this.moved;
  }

  /** The wait for the rate comes before messages are taken, so that none is held through it. */
  private async wanted(): Promise<number> {
    const { rate, dryRun } = this.options;
    if (this.allowance === 0) return 0;
    // A search for a few messages among many speeds up as it goes.
    const count = Math.max(this.allowance, this.source.read - this.moved);
    if (rate === undefined || dryRun) return count;
    // Time lost to a stall is not made up in a burst.
    const dueAt = Math.max(performance.now(), this.paced.at + ((this.moved - this.paced.moved) / rate) * 1000);
    this.paced = { at: dueAt, moved: this.moved };
    if (dueAt > performance.now()) await sleep(Math.max(0, dueAt - performance.now()));
    return Math.min(count, Math.ceil(rate / BATCHES_A_SECOND));
  }

  private async handle(batch: Letter[]): Promise<void> {
    const moved = new Set<Letter>();
    // Each round offers as many as the limit still allows, so the place of one that fails goes to the next.
    for (const chosen = batch.filter(this.matches); chosen.length > 0 && this.allowance > 0;) {
      for (const [queue, letters] of this.byTarget(chosen.splice(0, this.allowance))) {
        if (queue === undefined) this.record(null, 'no-source', letters.length);
        else for (const letter of await this.move(letters, queue)) moved.add(letter);
      }
    }
    if (this.options.dryRun) moved.clear();
    this.source.remove([...moved]);
    await this.source.keep(batch.filter((letter) => !moved.has(letter)));
    const { progress = SILENT } = this.options;
    progress.detail(`${formatCount(this.source.read)} of ${formatCount(this.source.counts.messageCount)} read`);
  }

  private byTarget(letters: Letter[]): Map<string | undefined, Letter[]> {
    const groups = new Map<string | undefined, Letter[]>();
    for (const letter of letters) {
      const queue = this.options.to ?? letter.death.queue;
      if (!groups.get(queue)?.push(letter)) groups.set(queue, [letter]);
    }
    return groups;
  }

  /** Gives those that the target now has. */
  private async move(letters: Letter[], queue: string): Promise<Letter[]> {
    if (!this.targets.has(queue)) this.targets.set(queue, await Target.open(this.source.connection, queue));
    const target = this.targets.get(queue)!;
    const waiting = target.obstacle ? letters : await this.sendable(letters, queue);
    const arrived: Letter[] = [];
    let offered = 0;
    let tooLarge = 0;
    while (offered < waiting.length && !target.obstacle) {
      const room = await target.room(this.options.dryRun ? (this.movedTo.get(queue) ?? 0) + offered : undefined);
      const next = waiting.slice(offered, (offered += room));
      const sent = this.options.dryRun || room === 0 ? next.map(() => 'confirmed') : await this.send(next, target);
      arrived.push(...next.filter((_, index) => sent[index] === 'confirmed'));
      tooLarge += sent.filter((answer) => answer === 'too-large').length;
    }
    this.movedTo.set(queue, (this.movedTo.get(queue) ?? 0) + arrived.length);
    this.record(queue, 'moved', arrived.length);
    this.record(queue, 'too-large', tooLarge);
    if (target.obstacle) this.record(queue, target.obstacle, waiting.length - arrived.length - tooLarge);
    return arrived;
  }

  private async sendable(letters: Letter[], queue: string): Promise<Letter[]> {
    // Finding out takes a publish or an exchange, and a dry run makes neither.
    if (this.options.allowAltered || this.options.dryRun) return letters;
    const copier = await this.source.copier();
    const intact = [];
    for (const letter of letters) {
      const alteration = await copier.alteration(letter, queue);
      if (alteration) this.record(queue, alteration, 1);
      else intact.push(letter);
    }
    return intact;
  }

  private async send(letters: Letter[], target: Target): Promise<Sent[]> {
    const copier = await this.source.copier();
    const sent = await copier.copy(letters, target.queue, ({ death }) => death.routingKey ?? target.queue);
    if (sent.includes('returned')) target.obstacle = 'missing';
    else if (sent.includes('nacked')) target.obstacle = 'full';
    return sent;
  }

  private record(queue: string | null, outcome: Tally['outcome'], count: number): void {
    this.tally.add({ queue, outcome }, count);
    if (outcome === 'moved') this.moved += count;
    else this.failed += count;
  }
}
