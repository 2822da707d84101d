import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { storedReport } from '../../src/join/stored-report.js';
import { UsageError } from '../../src/model/errors.js';
import { cli, folderWith } from '../support/cli.js';
import { FAILING, PASSING, store } from '../support/stored.js';

function stored(sketch = PASSING) {
  const out = folderWith();
  const dir = store(out, sketch);
  return { out, dir, path: join(dir, 'history.db') };
}

/** The report, or the code of a clear error. Any other error is thrown. */
function outcomeOf(dir: string) {
  try {
    return storedReport([dir]);
  } catch (error) {
    if (error instanceof UsageError) return error.code;
    throw error;
  }
}

test('a whole history is judged again', () => {
  expect([PASSING, FAILING].map((sketch) => storedReport([stored(sketch).dir]).verdict)).toEqual(['pass', 'fail']);
});

test('a history that is cut short anywhere is refused', () => {
  const { dir, path } = stored();
  const whole = readFileSync(path);
  for (let length = 0; length < whole.length; length += length < whole.length - 600 ? 509 : 1) {
    writeFileSync(path, whole.subarray(0, length));
    expect(outcomeOf(dir), `cut at ${length}`).toBe('damaged-history');
  }
});

test('a changed byte is refused, unless it changes nothing', () => {
  const { dir, path } = stored(FAILING);
  const [whole, report] = [readFileSync(path), storedReport([dir])];
  const others = [...whole.keys()]
    .filter((at) => whole[at] !== 0)
    .filter((at) => {
      writeFileSync(path, whole.with(at, whole[at]! ^ 1));
      const outcome = outcomeOf(dir);
      return typeof outcome !== 'string' && JSON.stringify(outcome) !== JSON.stringify(report);
    });
  expect(others).toEqual([]);
});

test.each([
  ["update listings set ids = x'00000000' where json like '%accepted%'", 'damaged-history'],
  [`update facts set json = replace(json, '"allow":[]', '"allow":["lost"]')`, 'damaged-history'],
  ['update listings set ids = (select ids from listings other where other.rowid <> listings.rowid)', 'damaged-history'],
  [
    "update listings set json = iif(json like '%accepted%', replace(json, 'accepted', 'applied'), replace(json, 'applied', 'accepted'))",
    'damaged-history',
  ],
  ['delete from events', 'damaged-history'],
  ['drop table notes', 'damaged-history'],
  ["delete from facts where name = 'seal'", 'unfinished-history'],
  ['pragma user_version = 2', 'newer-history'],
])('%s is refused', (sql, code) => {
  const { dir, path } = stored(FAILING);
  new Database(path).exec(sql).close();
  expect(outcomeOf(dir)).toBe(code);
});

test('alone, a damaged run exits 2 and names the file', async () => {
  const { dir, path } = stored();
  writeFileSync(path, readFileSync(path).subarray(0, 5000));
  for (const args of [
    ['report', dir],
    ['explain', 'a', '--run', dir],
  ]) {
    const { code, json } = await cli([...args, '--json']);
    expect([code, json.error.message]).toEqual([2, expect.stringContaining(`${path} is damaged or cut short`)]);
  }
});

test('beside a pass, a damaged or missing history is inconclusive; beside a fail, the fail stands', () => {
  const { out, path } = stored();
  store(out, PASSING);
  writeFileSync(path, 'not SQLite');
  expect(storedReport([out])).toMatchObject({ verdict: 'inconclusive', reasons: [expect.stringContaining(path)] });
  rmSync(path);
  expect(storedReport([out]).verdict).toBe('inconclusive');
  store(out, FAILING);
  expect(storedReport([out]).verdict).toBe('fail');
});

test('a folder that is empty or missing is no pass', () => {
  const { dir } = stored();
  expect([folderWith(), join(dir, 'nowhere')].map(outcomeOf)).toEqual(['no-history', 'no-history']);
  expect(storedReport([dir, folderWith()]).verdict).toBe('inconclusive');
});
