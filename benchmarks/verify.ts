import { randomUUID } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { stringify } from 'yaml';
import { interleave, median } from '../src/bench/sweep.js';
import type { LedgerSpec } from '../src/ledger/ledger.js';
import type { Report } from '../src/model/result.js';
import { formatCount } from '../src/model/text.js';
import { type Cleanup, withCleanup } from '../src/system/cleanup.js';
import { runProgram } from '../src/system/run-program.js';
import { scratchFolder } from '../src/system/scratch.js';
import { PASSWORD, startMariadb, startPostgres } from '../test/support/databases.js';
import { runCli, type Timing } from './cli.js';
import type { Row } from './suite.js';

const IDS = { few: 500_000, many: 5_000_000, sql: 1_000_000 };
const OFFENDERS = 10;
const ROUNDS = 3;
const MAX_MB = 512;
/** A large table is out of the processor's cache, so an id may cost this much more and still count as linear. */
const LINEAR = 1.25;
const PLACES = ['accepted', 'applied'] as const;
/** Prints how many ids are on one side only, and how many are applied twice. */
const COMPARE = `export LC_ALL=C; sort accepted > a; sort applied > b; comm -3 a b | wc -l; uniq -d b | wc -l`;

interface Race {
  ours: Timing;
  theirs: Timing;
}

export async function measure(): Promise<Row[]> {
  const few = await raceOnFiles(IDS.few, 0);
  const many = await raceOnFiles(IDS.many, 0);
  const flawed = await raceOnFiles(IDS.many, OFFENDERS);
  const growth = many.ours.seconds / IDS.many / (few.ours.seconds / IDS.few);
  const peakMb = Math.max(many.ours.peakMb, flawed.ours.peakMb);
  return [
    raceRow(`${formatCount(IDS.few)} UUIDs in files`, 'sort, comm, uniq', few),
    { ...raceRow(`${formatCount(IDS.many)} UUIDs in files`, 'sort, comm, uniq', many), ...noSlower(many) },
    { ...raceRow(`the same with offenders, so read twice`, 'sort, comm, uniq', flawed), ...noSlower(flawed) },
    { what: 'peak memory', measured: `${peakMb.toFixed(0)} MB`, target: `< ${MAX_MB} MB`, met: peakMb < MAX_MB },
    { what: 'time an id, many to few', measured: growth.toFixed(2), target: `≤ ${LINEAR}`, met: growth <= LINEAR },
    await raceOnSqlite(),
    await raceOnPostgres(),
    await raceOnMariadb(),
  ];
}

function raceOnFiles(count: number, offenders: number): Promise<Race> {
  return withCleanup((cleanup) => {
    const cwd = scratchFolder(cleanup);
    const ids = Array.from({ length: count }, () => randomUUID());
    // A stride with no factor in common with the count gives another order.
    const applied = ids.map((_, n) => ids[(n * 1_000_003) % count]!);
    applied.copyWithin(0, offenders, 2 * offenders);
    for (const [place, list] of Object.entries({ accepted: ids, applied }))
      for (let at = 0; at < count; at += 100_000)
        appendFileSync(join(cwd, place), `${list.slice(at, at + 100_000).join('\n')}\n`);
    return race(cleanup, cwd, (file) => ({ file }), COMPARE, { count, offenders });
  });
}

function raceOnSqlite(): Promise<Row> {
  return raceOnSql('SQLite', 'sqlite3', async (_, cwd) => {
    const database = new Database(join(cwd, 'app.db'));
    database.function('uuid', () => randomUUID());
    database.exec(
      tables(
        `select uuid() as id from series`,
        'random()',
        `with recursive series(n) as (select 1 union all select n + 1 from series limit ${IDS.sql})`,
      ),
    );
    database.close();
    return { url: 'sqlite:app.db', client: 'sqlite3 -readonly app.db' };
  });
}

function raceOnPostgres(): Promise<Row> {
  return raceOnSql('PostgreSQL', 'psql', async (cleanup) => {
    const { url, query } = await startPostgres(cleanup);
    await query(tables(`select gen_random_uuid() as id from generate_series(1, ${IDS.sql})`, 'random()'));
    return { url, client: `psql -XAt ${url} -c` };
  });
}

function raceOnMariadb(): Promise<Row> {
  return raceOnSql('MariaDB', 'mariadb', async (cleanup) => {
    const { url, port, query } = await startMariadb(cleanup);
    await query(tables(`select cast(uuid() as char(36)) as id from seq_1_to_${IDS.sql}`, 'rand()'));
    return { url, client: `mariadb --no-defaults -NBq -h 127.0.0.1 -P ${port} -u app -p${PASSWORD} app -e` };
  });
}

function tables(ids: string, random: string, prelude = ''): string {
  return `create table accepted as ${prelude} ${ids}; create table applied as select id from accepted order by ${random}`;
}

/** The rival dumps both tables with the database's own client, and compares the files. */
function raceOnSql(
  name: string,
  rival: string,
  prepare: (cleanup: Cleanup, cwd: string) => Promise<{ url: string; client: string }>,
): Promise<Row> {
  return withCleanup(async (cleanup) => {
    const cwd = scratchFolder(cleanup);
    const { url, client } = await prepare(cleanup, cwd);
    const dump = PLACES.map((place) => `${client} 'select id from ${place}' > ${place}`).join('; ');
    const ledger = (place: string): LedgerSpec => ({ url, sql: `select id from ${place}` });
    const result = await race(cleanup, cwd, ledger, `${dump}; ${COMPARE}`, { count: IDS.sql, offenders: 0 });
    return raceRow(`${formatCount(IDS.sql)} UUIDs in ${name}`, `${rival}, sort, comm, uniq`, result);
  });
}

/** Both must find exactly the offenders that are there. */
async function race(
  cleanup: Cleanup,
  cwd: string,
  ledger: (place: string) => LedgerSpec,
  script: string,
  { count, offenders }: { count: number; offenders: number },
): Promise<Race> {
  const ledgers = Object.fromEntries(PLACES.map((place) => [place, ledger(place)]));
  // Allowed, so that the exit code is 0. A lost id is still read a second time.
  writeFileSync(join(cwd, 'relcheck.yaml'), stringify({ ledgers, allow: ['lost', 'duplicated'] }));
  const relcheck = async (): Promise<Timing> => {
    const { output, ...timing } = await runCli(cleanup, ['verify', '--json', '--grace', '0s'], cwd);
    const { accepted, counts } = (JSON.parse(output) as Report).runs[0]!;
    if (accepted !== count || counts.lost !== offenders || counts.duplicated !== offenders) throw new Error(output);
    return timing;
  };
  const shell = async (): Promise<Timing> => {
    const startedAt = performance.now();
    const output = await runProgram(cleanup, '/bin/sh', ['-ec', script], { cwd });
    if (output.trim().split(/\s+/).join() !== `${2 * offenders},${offenders}`) throw new Error(output);
    return { seconds: (performance.now() - startedAt) / 1000, peakMb: 0 };
  };
  const [ours, theirs] = (await interleave([relcheck, shell], ROUNDS, (run) => run())).map((runs) => ({
    seconds: median(runs.map(({ seconds }) => seconds)),
    peakMb: Math.max(...runs.map(({ peakMb }) => peakMb)),
  }));
  return { ours: ours!, theirs: theirs! };
}

function raceRow(what: string, rival: string, { ours, theirs }: Race): Row {
  return { what, measured: `${ours.seconds.toFixed(2)}s; ${rival} ${theirs.seconds.toFixed(2)}s`, target: '' };
}

function noSlower({ ours, theirs }: Race): Pick<Row, 'target' | 'met'> {
  return { target: 'no slower', met: ours.seconds <= theirs.seconds };
}
