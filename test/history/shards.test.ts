import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judge } from '../../src/check/judge.js';
import { drillJobs } from '../../src/drill/drills.js';
import { readHistory } from '../../src/history/reader.js';
import { partOf, recordShard } from '../../src/history/shards.js';
import { storedReport } from '../../src/join/stored-report.js';
import { SILENT } from '../../src/model/progress.js';
import { reportOf } from '../../src/model/result.js';
import { drillNames } from '../../src/spec/scenario.js';
import { useBroker } from '../support/broker.js';
import { cli, folderWith } from '../support/cli.js';
import type { Sketch } from '../support/history.js';
import { FAILING, PASSING, store } from '../support/stored.js';

test('the shards of chaos all hold every drill once, whatever their seeds and their number', async () => {
  const namesWith = async (seed: number) =>
    (await drillJobs(['all'], { app: 'built-in', nodes: 3, seed }, SILENT)).map(({ scenario }) => scenario.name);
  const machines = [await namesWith(1), await namesWith(2)];
  for (let count = 1; count <= drillNames().length + 2; count++) {
    const parts = Array.from({ length: count }, (_, at) => partOf(machines[at % 2]!, { index: at + 1, count }));
    expect(parts.flat().toSorted()).toEqual(drillNames());
    expect(Math.max(...parts.map(({ length }) => length))).toBe(Math.ceil(drillNames().length / count));
  }
});

test.each(['0/2', '3/2', '1/0', '2', '1/2/3', '-1/2', '1.5/2'])('--shard %s is bad usage', async (shard) => {
  const { code, stderr } = await cli(['chaos', 'all', `--shard=${shard}`]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('from 1/N to N/N')]);
});

describe('on a real broker', () => {
  const shared = useBroker();

  test('the shards of run are joined, and a missing one is inconclusive', async () => {
    const scenario = 'messages: 100\nfaults: [{ fault: cut, at: { publish: 50% } }]';
    const names = ['a', 'b', 'c'];
    const cwd = folderWith(Object.fromEntries(names.map((name) => [`drills/${name}.yaml`, scenario])));
    const env = { RELCHECK_URL: (await shared.vhost()).url };
    const relcheck = async (...args: string[]) => {
      const { code, json } = await cli([...args, '--json'], { cwd, env });
      return [code, json.runs.map((run: any) => run.scenario).join(''), ...(json.reasons ?? [])];
    };
    expect(await relcheck('run', 'drills', '--shard', '2/2', '--out', 'out/2')).toEqual([0, 'b']);
    expect(await relcheck('report', 'out')).toEqual([3, 'b', 'shard 1/2 is missing']);
    expect(await relcheck('run', 'drills', '--shard', '1/2', '--out', 'out/1')).toEqual([0, 'ac']);
    expect(await relcheck('report', 'out')).toEqual([0, 'acb']);
    expect(await relcheck('report', 'out/1', 'out/2', './out/1/')).toEqual([0, 'acb']);
  });
});

describe('joining', () => {
  async function shard(index: number, sketches: Sketch[], { job = 'job', out = folderWith(), dies = false } = {}) {
    const work = async () => {
      const runs = sketches.map((sketch) => judge(readHistory(store(out, sketch))));
      if (dies) throw new Error('killed');
      return reportOf(runs);
    };
    await recordShard({ out, shard: { index, count: 2 }, job }, work).catch(() => {});
    return out;
  }
  function joined(...folders: string[]) {
    const { verdict, runs, reasons = [] } = storedReport(folders);
    return [verdict, runs.length, ...reasons];
  }
  const because = (text: string) => expect.stringContaining(text);

  test('a shard with nothing to do leaves a pass a pass, and two such are no pass', async () => {
    expect(joined(await shard(1, [PASSING]), await shard(2, []))).toEqual(['pass', 1]);
    expect(joined(await shard(1, []), await shard(2, []))).toEqual(['inconclusive', 0, 'no drill ran']);
  });

  test('a fail outranks a missing shard', async () => {
    expect(joined(await shard(1, [FAILING]))).toEqual(['fail', 1, 'shard 2/2 is missing']);
  });

  test('one shard twice does not stand in for another', async () => {
    expect(joined(await shard(1, [PASSING]), await shard(1, [PASSING]))).toEqual([
      'inconclusive',
      1,
      'shard 2/2 is missing',
    ]);
  });

  test('a shard that died is inconclusive until it is tried again', async () => {
    const folders = [await shard(1, [PASSING]), await shard(2, [PASSING], { dies: true })];
    expect(joined(...folders)).toEqual(['inconclusive', 2, because('shard 2/2 did not finish')]);
    expect(joined(...folders, await shard(2, [PASSING]))).toEqual(['pass', 2]);
  });

  test('a luckier second try does not undo a fail', async () => {
    const out = await shard(2, [FAILING]);
    expect(joined(await shard(1, [PASSING]), await shard(2, [PASSING], { out }))[0]).toBe('fail');
  });

  test('shards of different jobs do not make a whole', async () => {
    const folders = [await shard(1, [PASSING]), await shard(2, [PASSING], { job: 'another' })];
    expect(joined(...folders)).toEqual(['inconclusive', 2, because('2 different jobs')]);
  });

  test('a shard that has lost a run, or whose manifest is damaged, is inconclusive', async () => {
    const [first, second] = [await shard(1, [PASSING]), await shard(2, [FAILING])];
    const find = (word: string) =>
      join(
        second,
        readdirSync(second).find((name) => name.includes(word))!,
      );
    rmSync(find('sketch'), { recursive: true });
    expect(joined(first, second)).toEqual(['inconclusive', 1, because('holds no run')]);
    writeFileSync(find('shard'), '{');
    expect(joined(first, second)).toEqual(['inconclusive', 1, 'shard 2/2 is missing', because('is damaged')]);
  });
});
