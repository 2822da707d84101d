import { describe, expect, test } from 'vitest';
import { readLedger } from '../../src/ledger/read.js';
import { IdTable } from '../../src/model/id-table.js';
import { folderWith } from '../support/cli.js';
import { PASSWORD, startMariadb, startPostgres, useDatabase } from '../support/databases.js';
import { verifyIn } from '../verify/ledgers.js';

const UUID = '123e4567-e89b-12d3-a456-426614174000';

async function read(url: string, sql: string, timeoutMs?: number) {
  const table = new IdTable();
  const { ids, error } = await readLedger(
    { place: 'applied', name: '', url, sql },
    table,
    { cwd: '.', env: {} },
    timeoutMs,
  );
  return { ids: Array.from(ids, (id) => table.text(id)), error };
}

describe.each([
  {
    name: 'PostgreSQL',
    start: startPostgres,
    series: (last: number) => `generate_series(1::bigint, ${last}) as series(seq)`,
    endless: 'select nullif(generate_series(1, 1000000000000), 70000)',
    running: "select query from pg_stat_activity where state = 'active' and query like 'select nullif%'",
    silent: 'select pg_sleep(3600)',
    alias: 'postgresql:',
  },
  {
    name: 'MariaDB',
    start: startMariadb,
    series: (last: number) => `seq_1_to_${last}`,
    endless: 'select nullif(seq, 70000) from seq_1_to_1000000000000',
    running: "select info from information_schema.processlist where info like 'select nullif%'",
    silent: 'select sleep(3600)',
    alias: 'mariadb:',
  },
])('$name', ({ start, series, endless, running, silent, alias }) => {
  const database = useDatabase(start);

  test('lists every row, repeats included, under either name of the scheme', async () => {
    await database.query("create table effects (id varchar(20)); insert into effects values ('a'), ('é😀'), ('a')");
    for (const url of [database.url, database.url.replace(/^\w+:/, alias)])
      expect(await read(url, 'select id from effects;')).toEqual({ ids: ['a', 'é😀', 'a'] });
  });

  test('reads a result of many batches whole', async () => {
    const { ids, error } = await read(database.url, `select seq from ${series(50_001)}`);
    expect([error, ids.length, new Set(ids).size, ids.at(-1)]).toEqual([undefined, 50_001, 50_001, '50001']);
  });

  test('streams: it meets a bad row in an endless result, and ends the query', async () => {
    expect(await read(database.url, endless)).toEqual({ ids: [], error: 'row 70000 has NULL for its id' });
    await expect.poll(() => database.query(running), { timeout: 30_000 }).toEqual([]);
  });

  test('gives up on a server that sends nothing', async () => {
    expect(await read(database.url, silent, 300)).toEqual({ ids: [], error: 'its list did not end in 300ms' });
  });

  test('keeps 64-bit numbers, decimals and UUIDs exact', async () => {
    await database.query(`create table wide (big bigint, exact decimal(30, 0), uid uuid);
      insert into wide values (9223372036854775807, 123456789012345678901234567890, '${UUID}'), (9007199254740993, 1, '${UUID}')`);
    const column = async (name: string) => (await read(database.url, `select ${name} from wide`)).ids;
    expect(await column('big')).toEqual(['9223372036854775807', '9007199254740993']);
    expect(await column('exact')).toEqual(['123456789012345678901234567890', '1']);
    expect(await column('uid')).toEqual([UUID, UUID]);
  });

  test('refuses a query that writes, and changes nothing', async () => {
    await database.query("create table kept (id varchar(20)); insert into kept values ('a')");
    for (const sql of ['delete from kept returning id', "insert into kept values ('b')", 'drop table kept'])
      expect((await read(database.url, sql)).error, sql).toMatch(/read.only/i);
    expect((await read(database.url, 'commit; delete from kept')).error).toMatch(/multiple commands|syntax/);
    expect(await database.query('select id from kept')).toEqual([{ id: 'a' }]);
  });

  test('says what is wrong with a broken query, and never takes it for an empty ledger', async () => {
    expect((await read(database.url, 'select id from nowhere')).error).toMatch(/nowhere.* (does not|doesn't) exist/);
    expect((await read(database.url, 'selec 1')).error).toMatch(/syntax/);
    expect((await read(database.url, 'select 1, 2')).error).toMatch(/must select one column/);
  });

  test('verify finds a loss and a duplicate, and shows no password', async () => {
    await database.query(`create table orders as select seq as id from ${series(30_000)};
      create table points as select id from orders where id <> 7; insert into points values (9)`);
    const cwd = folderWith({
      'relcheck.yaml': `ledgers:
        accepted: { url: '${database.url}', sql: select id from orders }
        applied: { url: '\${POINTS_DB}', sql: select id from points }`,
    });
    const { code, run, stdout, stderr } = await verifyIn(cwd, [], { POINTS_DB: database.url });
    expect([code, run.counts.applied, run.ids.lost, run.ids.duplicated]).toEqual([1, 29_998, ['7'], ['9']]);
    expect(stdout + stderr).not.toContain(PASSWORD);
  });

  test('never shows a password', async () => {
    const { error } = await read(database.url.replace(PASSWORD, 'wrong-horse'), 'select 1');
    expect(error).toMatch(/authentication failed|Access denied/);
    expect(error).not.toContain('wrong-horse');
    const malformed = await read(database.url.replace(`:${database.port}`, ':port'), 'select 1');
    expect(malformed.error).toMatch(/Invalid URL; check the port/);
    expect(malformed.error).not.toContain(PASSWORD);
  });
});
