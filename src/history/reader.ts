import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { messageOf, RelcheckError, UsageError } from '../model/errors.js';
import type { Ending, History, Listing, Plan } from '../model/history.js';
import { IdTable } from '../model/id-table.js';
import {
  APPLICATION_ID,
  Checksum,
  FORMAT_VERSION,
  HISTORY_FILE,
  SCHEMA_QUERY,
  type Seal,
  TABLES,
  wordsOf,
} from './format.js';

/** Opens a stored run. The run's own process passes the `ids` that it has already. */
export function readHistory(dir: string, ids?: IdTable): History {
  const path = join(dir, HISTORY_FILE);
  if (!existsSync(path)) throw new UsageError('no-history', `${dir} holds no run: there is no ${HISTORY_FILE} in it.`);
  let database: Database.Database | undefined;
  try {
    database = new Database(path, { readonly: true });
    return load(database, dir, ids);
  } catch (error) {
    throw error instanceof RelcheckError ? error : damaged(path, messageOf(error));
  } finally {
    database?.close();
  }
}

function load(database: Database.Database, dir: string, knownIds: IdTable | undefined): History {
  const path = database.name;
  if (database.pragma('application_id', { simple: true }) !== APPLICATION_ID)
    throw damaged(path, 'it is not a history');
  const version = database.pragma('user_version', { simple: true });
  if (version !== FORMAT_VERSION) {
    throw new UsageError(
      'newer-history',
      `${path} has format ${version}, from a later relcheck. This one reads ${FORMAT_VERSION}.`,
    );
  }
  if (statSync(path).size % Number(database.pragma('page_size', { simple: true })) !== 0)
    throw damaged(path, 'its last page is not whole');
  const rows = <Row>(table: string): Iterable<Row> =>
    database.prepare<[], Row>(`select * from ${table} order by rowid`).iterate();
  const parsed = <T>(table: string): T[] =>
    Array.from(rows<{ json: string }>(table), ({ json }) => JSON.parse(json) as T);
  const facts: { plan?: Plan; ending?: Ending; seal?: Seal & { checksum: number } } = Object.fromEntries(
    Array.from(rows<{ name: string; json: string }>('facts'), ({ name, json }) => [name, JSON.parse(json)]),
  );
  const { plan, ending, seal } = facts;
  if (!plan || !ending || !seal) throw new UsageError('unfinished-history', `${path} is of a run that did not finish.`);
  for (const table of TABLES) {
    if (database.prepare(`select count(*) from ${table}`).pluck().get() !== seal[table])
      throw damaged(path, `${table} are missing`);
  }
  if (!knownIds && checksumOf(database) !== seal.checksum) throw damaged(path, 'its checksum does not match');
  const ids = knownIds ?? new IdTable();
  if (!knownIds)
    for (const row of rows<{ bytes: Buffer; lengths: Buffer }>('ids'))
      ids.import(row.bytes, new Uint32Array(wordsOf(row.lengths)));
  const listings = Array.from(rows<{ json: string; ids: Buffer }>('listings'), (row): Listing => ({
    ...JSON.parse(row.json),
    ids: new Uint32Array(wordsOf(row.ids)),
  }));
  return {
    dir,
    plan,
    ending,
    ids,
    listings,
    lanes: parsed('lanes'),
    notes: parsed('notes'),
    events: () => eventBlocks(path),
  };
}

function checksumOf(database: Database.Database): number {
  const checksum = new Checksum();
  checksum.add('schema', database.prepare<[], string>(SCHEMA_QUERY).pluck().all());
  for (const table of ['facts', ...TABLES]) {
    const values = table === 'facts' ? "json from facts where name <> 'seal'" : `* from ${table}`;
    for (const row of database.prepare<[], (string | Buffer)[]>(`select ${values} order by rowid`).raw().iterate())
      checksum.add(table, row);
  }
  return checksum.sum;
}

function* eventBlocks(path: string): Iterable<Int32Array> {
  const database = new Database(path, { readonly: true });
  try {
    for (const blob of database.prepare<[], Buffer>('select words from events order by rowid').pluck().iterate()) {
      yield new Int32Array(wordsOf(blob));
    }
  } catch (error) {
    throw damaged(path, messageOf(error));
  } finally {
    database.close();
  }
}

function damaged(path: string, cause: string): UsageError {
  return new UsageError('damaged-history', `${path} is damaged or cut short: ${cause}.`);
}
