import { join } from 'node:path';
import Database from 'better-sqlite3';
import { SETTLED } from '../pipeline/counts.js';
import type { Cleanup } from '../system/cleanup.js';
import type { Latencies } from './latencies.js';

/** Reads the figures from the pipeline's own databases. */
export class PipelineBooks {
  private readonly open = new Map<string, Database.Database>();

  constructor(
    private readonly cleanup: Cleanup,
    private readonly dir: string,
  ) {}

  placed(): number {
    return this.query<number>('shop.db', 'select count(*) from orders').pluck().get()!;
  }

  settled(): number {
    return this.query<number>('points.db', SETTLED).pluck().get()!;
  }

  /** Records the window of each order that came after the warm-up, and gives the effects a second from then on. */
  measure(windows: Latencies): number {
    const from = this.query<number>('shop.db', 'select at from measured_from').pluck().get() ?? Infinity;
    const effects = this.query<[number, number]>('points.db', 'select placed_at, applied_at from points').raw();
    let [count, last] = [0, from];
    for (const [placedAt, appliedAt] of effects.iterate()) {
      if (placedAt >= from) windows.record(appliedAt - placedAt);
      if (appliedAt <= from) continue;
      count++;
      last = Math.max(last, appliedAt);
    }
    return count === 0 ? 0 : count / ((last - from) / 1000);
  }

  private query<Row>(file: string, sql: string): Database.Statement<[], Row> {
    if (!this.open.has(file)) {
      const database = new Database(join(this.dir, file), { readonly: true });
      this.cleanup.defer(() => database.close());
      this.open.set(file, database);
    }
    return this.open.get(file)!.prepare<[], Row>(sql);
  }
}
