import { crc32 } from 'node:zlib';

export const HISTORY_FILE = 'history.db';

/** Stored as SQLite's user_version. A change of format needs a new number, and a way to open every earlier one. */
export const FORMAT_VERSION = 1;
/** "relc", stored as SQLite's application_id. */
export const APPLICATION_ID = 0x72656c63;

export const SCHEMA = `
  create table facts (name text primary key, json text not null);
  create table ids (bytes blob not null, lengths blob not null);
  create table lanes (json text not null);
  create table notes (json text not null);
  create table events (words blob not null);
  create table listings (json text not null, ids blob not null);
`;

export const SCHEMA_QUERY = 'select sql from sqlite_master where sql is not null order by rowid';

export const TABLES = ['ids', 'lanes', 'notes', 'events', 'listings'] as const;

/** Written last, so that a history which lacks it, or differs from it, is known not to be whole. */
export type Seal = Record<(typeof TABLES)[number], number>;

/** SQLite does not notice a changed byte inside a value. The seal holds this sum over the schema and all values but its own. */
export class Checksum {
  /** Each table's values are chained, so that their order counts. */
  private readonly tables = new Map<string, number>();

  add(table: string, values: (string | Buffer)[]): void {
    for (const value of values) {
      const typed = crc32(typeof value === 'string' ? 't' : 'b', this.tables.get(table));
      // zlib starts afresh on an empty buffer that has no memory.
      this.tables.set(table, value.length > 0 ? crc32(value, typed) : typed);
    }
  }

  get sum(): number {
    return [...this.tables.values()].reduce((total, own) => (total + own) >>> 0, 0);
  }
}

export function toBlob(words: Int32Array | Uint32Array): Buffer {
  return Buffer.from(words.buffer, words.byteOffset, words.byteLength);
}

/** A copy, since a blob need not start on a word boundary. */
export function wordsOf(blob: Buffer): ArrayBuffer {
  return new Uint8Array(blob).buffer;
}
