import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cli, folderWith } from '../support/cli.js';
import { fileLedgers, lines, verifyIn } from './ledgers.js';

const TROUBLED = {
  accepted: ['ok', 'gone', 'twice', 'stuck', 'failed'],
  applied: ['ok', 'twice', 'twice', 'stranger'],
  pending: ['stuck'],
  parked: ['failed'],
};
const read = (folder: string, name: string) => readFileSync(join(folder, name), 'utf8');

test('passes ledgers that agree, with no wait, and leaves nothing behind', async () => {
  const cwd = fileLedgers({ accepted: ['a', 'b'], applied: ['b', 'a'] });
  const { code, stdout } = await cli(['verify', '--grace', '1d'], { cwd });
  expect([code, stdout]).toEqual([0, expect.stringContaining('PASS  2 accepted: 2 applied')]);
  expect(readdirSync(cwd)).toEqual(['accepted.txt', 'applied.txt', 'relcheck.yaml']);
});

test('gives each id its class, in every report', async () => {
  const cwd = fileLedgers(TROUBLED);
  const { code, run } = await verifyIn(cwd, [
    '--ids-out',
    'out/ids.tsv',
    '--junit',
    'junit.xml',
    '--html',
    'r.html',
    '--markdown',
    'r.md',
  ]);
  expect(code).toBe(1);
  expect(run).toMatchObject({
    scenario: 'verify',
    app: 'relcheck.yaml',
    accepted: 5,
    counts: { applied: 1, lost: 1, duplicated: 1, stalled: 1, parked: 1, unexpected: 1 },
    ids: { lost: ['gone'], duplicated: ['twice'], stalled: ['stuck'], parked: ['failed'], unexpected: ['stranger'] },
  });
  expect(read(cwd, 'out/ids.tsv')).toBe(
    lines(['lost\tgone', 'duplicated\ttwice', 'unexpected\tstranger', 'stalled\tstuck', 'parked\tfailed']),
  );
  expect(read(cwd, 'junit.xml')).toContain('<failure message="1 lost;');
  for (const page of ['r.html', 'r.md']) expect(read(cwd, page)).toContain('stranger');
});

test('lists 1,000 ids of a class, and writes them all', async () => {
  const accepted = Array.from({ length: 100_000 }, (_, n) => `order-${n}`);
  const cwd = fileLedgers({ accepted, applied: accepted.slice(20_000) });
  const { run } = await verifyIn(cwd, ['--ids-out', 'ids']);
  expect([run.counts.lost, run.ids.lost.length]).toEqual([20_000, 1000]);
  expect(read(cwd, 'ids')).toBe(lines(accepted.slice(0, 20_000).map((id) => `lost\t${id}`)));
});

test('lets allowed classes pass, with no wait', async () => {
  const cwd = fileLedgers({ accepted: ['a'], applied: ['a', 'a'] }, { allow: ['duplicated'] });
  expect(await verifyIn(cwd, ['--grace', '1d'])).toMatchObject({ code: 0, run: { counts: { duplicated: 1 } } });
});

test('judges each service on its own, from a command and from files as Windows saves them', async () => {
  const cwd = folderWith({
    'mail.txt': '\ufeff a \r\n\r\nb',
    'points.txt': 'a\r\n',
    'app.yaml': `# Saved with CR\rledgers:
      accepted: { command: 'printf "a\\nb\\n"' }
      applied: { mail: { file: mail.txt }, points: { file: points.txt } }`,
  });
  const { run } = await verifyIn(cwd, ['--app', 'app.yaml', '--ids-out', 'ids']);
  expect(run.services).toMatchObject({ mail: { counts: { applied: 2 } }, points: { ids: { lost: ['b'] } } });
  expect(read(cwd, 'ids')).toBe('lost\tb\tpoints\n');
});

test("finds one service's loss although another's ids do not match", async () => {
  const cwd = folderWith({
    'relcheck.yaml': `ledgers:
      accepted: { command: echo a; echo b }
      applied: { mail: { command: echo other }, points: { command: echo a } }`,
  });
  const { code, run } = await verifyIn(cwd, ['--ids-out', 'ids']);
  expect([code, read(cwd, 'ids')]).toEqual([1, 'lost\tb\tpoints\n']);
  expect(run.checks[0]).toMatchObject({ status: 'inconclusive', text: expect.stringContaining('of mail has "other"') });
});

test('reads SQLite beside its writer, keeps 64-bit ids apart, and cannot write', async () => {
  const app = (applied: string) => `ledgers:
    accepted: { url: 'sqlite:shop.db', sql: select id from orders }
    applied: { url: '\${SHOP}', sql: ${applied} }`;
  const cwd = folderWith({ 'relcheck.yaml': app('select id from points'), w: app('delete from points returning id') });
  const database = new Database(join(cwd, 'shop.db'));
  onTestFinished(() => void database.close());
  database.exec(`pragma journal_mode = wal;
    create table orders (id); insert into orders values (9007199254740992), (9007199254740993);
    create table points (id); insert into points values ('9007199254740992');
    begin; insert into points values (9007199254740993)`);
  const env = { SHOP: 'sqlite:shop.db' };
  expect((await verifyIn(cwd, [], env)).run.ids.lost).toEqual(['9007199254740993']);
  database.exec('commit');
  expect((await verifyIn(cwd, ['--app', 'w'], env)).run.reasons[0]).toMatch(/readonly/);
  expect((await verifyIn(cwd, [], env)).code).toBe(0);
});

describe('is inconclusive', () => {
  test.each([
    ['on empty ledgers', { accepted: [], applied: [] }, 'the accepted ledger is empty'],
    ['on an empty accepted ledger', { accepted: [], applied: ['a'] }, 'the accepted ledger is empty'],
    ['on an empty applied ledger', { accepted: ['a'], applied: [] }, 'the applied ledger is empty'],
    ['on ledgers with no id in common', { accepted: ['1'], applied: ['o-1'] }, 'the ids do not match'],
    ['on an id accepted twice', { accepted: ['a', 'a'], applied: ['a'] }, '"a" is in the accepted ledger more'],
    ['on UTF-16', { accepted: ['a'], applied: ['a\0'] }, 'save it as UTF-8'],
  ])('%s', async (_, ledgers, reason) => {
    const { code, run } = await verifyIn(fileLedgers(ledgers));
    expect([code, run.reasons[0]]).toEqual([3, expect.stringContaining(reason)]);
  });

  test.each(['accepted', 'applied', 'pending', 'parked'])('when the %s ledger is missing', async (place) => {
    const cwd = fileLedgers({ accepted: ['a', 'b'], applied: ['a'], pending: [], parked: [] });
    rmSync(join(cwd, `${place}.txt`));
    const { code, run } = await verifyIn(cwd);
    expect([code, run.counts.lost]).toEqual([3, 0]);
    expect(run.reasons[0]).toContain(`the ${place} ledger cannot be read`);
  });

  test('when a command fails after printing every id', async () => {
    const app = "ledgers: { accepted: { command: echo a }, applied: { command: 'echo a; echo oops >&2; exit 9' } }";
    const { code, run } = await verifyIn(folderWith({ 'relcheck.yaml': app }));
    expect([code, run.reasons[0]]).toEqual([3, expect.stringMatching(/exited with code 9\s+oops/)]);
  });
});

test.each([
  ['ledgers.applied is missing', [], { accepted: ['a'] }],
  ['repair is missing', ['--repair'], TROUBLED],
  ['a duration with a unit', ['--grace', '10'], TROUBLED],
  ['--queue needs the broker', ['--queue', 'orders'], TROUBLED],
  ['--ids-out', ['--ids-out', '.'], TROUBLED],
  ['is the applied ledger', ['--ids-out', 'applied.txt'], TROUBLED],
  ['no run of the built-in pipeline', ['--app', 'built-in'], TROUBLED],
])('refuses bad usage: %s', async (message, flags, ledgers) => {
  const { code, json } = await verifyIn(fileLedgers(ledgers), flags);
  expect([code, json.error.message]).toEqual([2, expect.stringContaining(message)]);
});

describe('--repair', () => {
  const repair = 'tee given.txt >> applied.txt; : > pending.txt';

  test('hands over the lost and stalled ids as data, only when asked, and verifies again', async () => {
    const ids = ['$(touch run) "x"', 'stuck'];
    const cwd = fileLedgers({ accepted: ['a', ...ids], applied: ['a'], pending: ['stuck'] }, { repair });
    expect((await verifyIn(cwd)).code).toBe(1);
    expect(existsSync(join(cwd, 'given.txt'))).toBe(false);
    const { code, run } = await verifyIn(cwd, ['--repair']);
    expect([code, run.counts.applied, run.repair]).toEqual([0, 3, { count: 2, ids }]);
    expect([read(cwd, 'given.txt'), existsSync(join(cwd, 'run'))]).toEqual([lines(ids), false]);
  });

  test('runs nothing for other classes, nor while a ledger cannot be read', async () => {
    const cwd = fileLedgers({ accepted: ['a', 'b'], applied: ['a', 'a'], parked: ['b'], pending: [] }, { repair });
    expect((await verifyIn(cwd, ['--repair'])).code).toBe(1);
    rmSync(join(cwd, 'applied.txt'));
    writeFileSync(join(cwd, 'pending.txt'), 'a\n');
    expect((await verifyIn(cwd, ['--repair'])).run.repair).toBeUndefined();
    expect(existsSync(join(cwd, 'given.txt'))).toBe(false);
  });

  test.each([
    ['true', 1, '1 lost'],
    ['exit 5', 1, 'the repair command exited with code 5'],
    ['cat >> applied.txt; exit 5', 3, 'the repair command exited with code 5'],
    ['echo b >> applied.txt; echo b >> applied.txt', 1, '1 duplicated'],
  ])('believes the ledgers, not the command: %s', async (command, exit, text) => {
    const cwd = fileLedgers({ accepted: ['a', 'b'], applied: ['a'] }, { repair: command });
    const { code, run } = await verifyIn(cwd, ['--repair']);
    expect([code, run.checks]).toEqual([exit, expect.arrayContaining([expect.objectContaining({ text })])]);
  });
});
