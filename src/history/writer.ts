import { join } from 'node:path';
import Database from 'better-sqlite3';
import {
  EVENT_WORDS,
  type EventKind,
  type Happening,
  type Lane,
  type Recorder,
  TICKS_PER_MS,
} from '../model/events.js';
import type { Ending, Listing, Plan } from '../model/history.js';
import type { IdTable } from '../model/id-table.js';
import {
  APPLICATION_ID,
  Checksum,
  FORMAT_VERSION,
  HISTORY_FILE,
  SCHEMA,
  SCHEMA_QUERY,
  type Seal,
  TABLES,
  toBlob,
} from './format.js';

/** A row for each event would cost more than all the rest of the proxy. */
const EVENTS_A_BLOCK = 16_384;

/** Writes a run's history as it happens. */
export class HistoryWriter implements Recorder {
  private readonly database: Database.Database;
  private readonly startedAt = performance.now();
  private readonly block = new Int32Array(EVENTS_A_BLOCK * EVENT_WORDS);
  private used = 0;
  private idsWritten = 0;
  private readonly checksum = new Checksum();
  private readonly rows: Seal = { ids: 0, lanes: 0, notes: 0, events: 0, listings: 0 };
  private readonly inserts: Record<keyof Seal, Database.Statement<unknown[]>>;
  /** The clock is read once for all events that arrive together. */
  private tick = -1;

  constructor(
    folder: string,
    plan: Plan,
    private readonly ids: IdTable,
  ) {
    this.database = new Database(join(folder, HISTORY_FILE));
    // A history is of use only when sealed, so it needs no journal; and its fsyncs would slow the app's.
    this.database.unsafeMode().exec(`
      pragma journal_mode = off; pragma synchronous = off; pragma cache_size = -2000; begin;
      pragma application_id = ${APPLICATION_ID}; pragma user_version = ${FORMAT_VERSION}; ${SCHEMA}`);
    this.checksum.add('schema', this.database.prepare<[], string>(SCHEMA_QUERY).pluck().all());
    this.fact('plan', plan);
    this.database.exec('commit; begin');
    const insert = (table: string): Database.Statement<unknown[]> =>
      this.database.prepare(`insert into ${table} values (${table === 'ids' || table === 'listings' ? '?, ?' : '?'})`);
    this.inserts = Object.fromEntries(TABLES.map((table) => [table, insert(table)])) as typeof this.inserts;
  }

  get nowMs(): number {
    return Math.floor((performance.now() - this.startedAt) * TICKS_PER_MS) / TICKS_PER_MS;
  }

  lane(lane: Lane): number {
    this.insert('lanes', JSON.stringify(lane));
    return this.rows.lanes - 1;
  }

  event(kind: EventKind, id: number, source: number): void {
    if (this.tick === -1) {
      this.tick = Math.round(this.nowMs * TICKS_PER_MS);
      queueMicrotask(this.forgetTick);
    }
    const { block } = this;
    block[this.used++] = this.tick;
    block[this.used++] = id;
    block[this.used++] = source * 16 + kind;
    if (this.used === block.length) this.writeBlock();
  }

  note(happening: Happening): void {
    this.forgetTick();
    this.insert('notes', JSON.stringify({ atMs: this.nowMs, ...happening }));
  }

  seal(listings: Listing[], ending: Ending): void {
    this.writeBlock();
    for (const { ids, ...listing } of listings) this.insert('listings', JSON.stringify(listing), toBlob(ids));
    this.fact('ending', ending);
    this.fact('seal', { ...this.rows, checksum: this.checksum.sum });
    this.close();
  }

  close(): void {
    if (!this.database.open) return;
    try {
      if (this.database.inTransaction) this.database.exec('commit');
    } finally {
      this.database.close();
    }
  }

  private readonly forgetTick = (): void => void (this.tick = -1);

  private writeBlock(): void {
    if (this.ids.size > this.idsWritten) {
      const { bytes, lengths } = this.ids.export(this.idsWritten);
      this.insert('ids', bytes, toBlob(lengths));
      this.idsWritten = this.ids.size;
    }
    if (this.used > 0) this.insert('events', toBlob(this.block.subarray(0, this.used)));
    this.used = 0;
  }

  private fact(name: string, value: object): void {
    const json = JSON.stringify(value);
    this.database.prepare('insert into facts values (?, ?)').run(name, json);
    this.checksum.add('facts', [json]);
  }

  private insert(table: keyof Seal, ...values: (string | Buffer)[]): void {
    if (!this.database.open) return; // Connections that close with the run come after the seal.
    this.inserts[table].run(...values);
    this.rows[table]++;
    this.checksum.add(table, values);
  }
}
