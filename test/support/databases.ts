import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import which from 'which';
import { Cleanup } from '../../src/system/cleanup.js';
import { Group, type GroupOptions } from '../../src/system/group.js';
import { LOOPBACK, reservePort } from '../../src/system/ports.js';
import { runProgram } from '../../src/system/run-program.js';
import { scratchFolder } from '../../src/system/scratch.js';
import { until } from '../../src/system/wait.js';

export interface Database {
  /** With the password in it. Its user may do anything. */
  url: string;
  port: number;
  /** Runs one or more statements on a connection of their own, and gives the rows of the last. */
  query(sql: string): Promise<any[]>;
}

export const PASSWORD = 'open-sesame-4711';
const BOOT_MS = 120_000;

/** A private PostgreSQL server on loopback, which goes with the stack. */
export async function startPostgres(cleanup: Cleanup): Promise<Database> {
  const { port, data, options } = await site(cleanup);
  const debian = '/usr/lib/postgresql';
  const folders = existsSync(debian) ? readdirSync(debian).map((version) => join(debian, version, 'bin')) : [];
  writeFileSync(`${options.cwd}/password`, PASSWORD);
  const login = ['-U', 'app', '--pwfile', 'password', '-A', 'scram-sha-256'];
  await runProgram(cleanup, program('initdb', folders), ['-D', data, ...login, '-E', 'UTF8', '--no-sync'], options);
  // A killed server would leave its System V segment behind, so it is first asked to quit.
  const settings = ['-k', '', '-c', 'fsync=off', '-c', 'dynamic_shared_memory_type=mmap'];
  const args = ['-D', data, '-h', LOOPBACK, '-p', String(port), ...settings];
  const server = new Group(cleanup, program('postgres', folders), args, options);
  cleanup.defer(() => server.child.kill('SIGQUIT') && server.exited);
  const url = `postgres://app:${PASSWORD}@${LOOPBACK}:${port}/postgres`;
  return whenUp(server, {
    url,
    port,
    async query(sql) {
      const client = new pg.Client(url);
      await client.connect();
      const results = await client.query(sql).finally(() => client.end());
      return [results].flat().at(-1)!.rows;
    },
  });
}

/** A private MariaDB server on loopback, which goes with the stack. */
export async function startMariadb(cleanup: Cleanup): Promise<Database> {
  const { port, data, options } = await site(cleanup);
  const own = ['--no-defaults', `--datadir=${data}`, `--tmpdir=${options.cwd}`, '--innodb-log-file-size=8M'];
  await runProgram(cleanup, program('mariadb-install-db'), [...own, '--skip-test-db'], options);
  const grant = `grant all on *.* to app@'${LOOPBACK}' identified by '${PASSWORD}'`;
  writeFileSync(`${options.cwd}/init.sql`, `create database app character set utf8mb4;\n${grant};\n`);
  const network = [`--bind-address=${LOOPBACK}`, `--port=${port}`, '--socket=socket', '--skip-name-resolve'];
  const args = [...own, ...network, `--init-file=${options.cwd}/init.sql`, '--innodb-flush-log-at-trx-commit=0'];
  const server = new Group(cleanup, program('mariadbd', ['/usr/sbin']), args, options);
  const url = `mysql://app:${PASSWORD}@${LOOPBACK}:${port}/app`;
  return whenUp(server, {
    url,
    port,
    async query(sql) {
      const connection = await createConnection({ uri: url, multipleStatements: true });
      const [rows, fields] = await connection.query<any>(sql).finally(() => connection.end());
      const isSeveral = fields?.some((field) => !field || Array.isArray(field));
      return isSeveral ? rows.at(-1) : rows;
    },
  });
}

/** One server for the tests of a file or a describe block: `const database = useDatabase(startPostgres)`. */
export function useDatabase(start: (cleanup: Cleanup) => Promise<Database>) {
  const cleanup = new Cleanup();
  const shared = {} as Database;
  beforeAll(async () => void Object.assign(shared, await start(cleanup)));
  afterAll(() => cleanup.close());
  return shared;
}

/** Neither server runs as root, so root hands it to `nobody`. */
async function site(cleanup: Cleanup) {
  const cwd = scratchFolder(cleanup);
  const options: GroupOptions = { cwd, env: { PATH: process.env.PATH, HOME: cwd, LC_ALL: 'C' } };
  if (process.getuid!() === 0) {
    [options.uid, options.gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
    chownSync(cwd, options.uid!, options.gid!);
  }
  return { port: await reservePort(cleanup), data: join(cwd, 'data'), options };
}

function program(name: string, folders: string[] = []) {
  return which.sync(name, { path: [...folders, process.env.PATH].join(delimiter) });
}

async function whenUp(server: Group, database: Database) {
  const answers = () => database.query('select 1').then(Boolean, () => false);
  await until(BOOT_MS, async () => server.child.exitCode !== null || answers(), 50);
  await database.query('select 1').catch((cause) => {
    throw new Error(['The database did not start:', ...server.lastLines(15)].join('\n'), { cause });
  });
  return database;
}
