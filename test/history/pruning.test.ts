import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { prepareOut, pruneRuns, RUNS_KEPT } from '../../src/history/run-folders.js';
import { cli, folderWith } from '../support/cli.js';

const DEAD = spawnSync('true').pid;
const nameAt = (position: number, label = 'drill') => `20200101-${String(position).padStart(9, '0')}-${label}-abcd`;
const listing = (folder: string) => readdirSync(folder, { recursive: true }).toSorted();

function oldRun(out: string, position: number, pid = DEAD) {
  const dir = join(out, nameAt(position));
  for (const part of ['logs', 'app']) mkdirSync(join(dir, part), { recursive: true });
  for (const file of ['history.db', 'logs/shop.log', 'app/orders.db', '.gitignore']) writeFileSync(join(dir, file), '');
  writeFileSync(join(dir, '.relcheck-run'), String(pid));
  return dir;
}

test('a command leaves the newest 100 runs', async () => {
  const out = folderWith();
  const names = Array.from({ length: RUNS_KEPT + 5 }, (_, position) => basename(oldRun(out, position)));
  // This shard has nothing to do, and so starts no broker.
  await cli(['chaos', 'nacks', '--shard', '2/2', '--out', out]);
  expect(readdirSync(out).filter((name) => !name.endsWith('.json'))).toEqual(names.slice(-100));
});

test('the runs of a relcheck that is still running stay', () => {
  const out = folderWith();
  const runs = [oldRun(out, 1, process.pid), oldRun(out, 2), oldRun(out, 3)];
  pruneRuns(out, 1);
  expect(runs.map(existsSync)).toEqual([true, false, true]);
});

test('nothing that relcheck did not write is deleted', () => {
  const out = folderWith({
    'notes.txt': '',
    'found.yaml': '',
    [`${nameAt(1, 'unmarked')}/history.db`]: '',
    [nameAt(2, 'file')]: '',
    'renamed/history.db': '',
    'renamed/.relcheck-run': String(DEAD),
  });
  const elsewhere = folderWith({ 'data/precious': '' });
  symlinkSync(oldRun(elsewhere, 3), join(out, nameAt(3)));
  const before = [listing(out), listing(elsewhere)];
  symlinkSync(join(elsewhere, 'data'), join(oldRun(out, 4), 'app/link'));
  pruneRuns(out, 0);
  expect([listing(out), listing(elsewhere)]).toEqual(before);
});

test("a user's file in a run's folder stays, and the folder with it", () => {
  const out = folderWith();
  const dir = oldRun(out, 1);
  writeFileSync(join(dir, 'report.html'), '');
  pruneRuns(out, 0);
  expect(listing(dir)).toEqual(['report.html']);
});

test("a shard's manifest goes once its runs have gone", () => {
  const [first, second] = [2, 4].map((position) => `${nameAt(position, 'shard-1-of-2')}.json`);
  const out = folderWith({ [first!]: '', [second!]: '' });
  for (const position of [1, 3]) oldRun(out, position);
  pruneRuns(out, 1);
  expect(readdirSync(out)).toEqual([nameAt(3), second]);
});

test("git is told to ignore a folder of runs only if it holds nothing of the user's", () => {
  const [fresh, used] = [join(folderWith(), 'runs'), folderWith({ 'mine.txt': '' })];
  [fresh, used].forEach(prepareOut);
  expect([listing(fresh), listing(used)]).toEqual([['.gitignore'], ['mine.txt']]);
});
