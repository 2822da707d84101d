import { join } from 'node:path';
import Database from 'better-sqlite3';

export type { Database } from 'better-sqlite3';

/** A commit has reached the disk when it returns. */
export function openDatabase(file: string, schema: string): Database.Database {
  const database = new Database(join(process.env.RELCHECK_DIR!, file), { timeout: 30_000 });
  database.pragma('journal_mode = wal');
  database.pragma('synchronous = full');
  database.pragma('temp_store = memory');
  database.transaction(() => database.exec(schema)).immediate();
  return database;
}
