import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { appFile, consumer, producer } from '../support/apps.js';
import { cli, folderWith } from '../support/cli.js';

test('finds a flaw of the built-in pipeline, and prints the command that replays it', async () => {
  const { code, stdout, cwd } = await cli(['hunt', '--flaw', 'ignore-nacks', '--messages', '100', '--settle', '3s']);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/failed in (\d+) of \1 replay[^]*✗ FAIL +1 lost/)]);
  const [, file, ...flags] = /replay +relcheck (.*)/.exec(stdout)![1]!.split(' ');
  expect(parse(readFileSync(join(cwd, file!), 'utf8'))).toMatchObject({ messages: 1, faults: [{ fault: 'nack' }] });
  expect(readdirSync(join(cwd, '.relcheck'))).toHaveLength(['.gitignore', 'the scenario', 'its run'].length);

  const replay = await cli(['run', file!, ...flags, '--json'], { cwd });
  expect([replay.code, replay.json.runs[0].counts.lost]).toEqual([1, 1]);
});

test("saves a failure of the user's app as a file that names the app", async () => {
  const cwd = dirname(appFile({ processes: { points: consumer({ DEDUP: 'no' }), shop: producer() } }));
  const { code, json } = await cli(['hunt', '--save', 'drills', '--seed', '7', '--jobs', '2', '--json'], { cwd });
  expect([code, json]).toMatchObject([1, { schemaVersion: 1, verdict: 'fail', seed: 7, jobs: 2 }]);
  const [{ scenarioFile, findings, accepted, reproduced, foundAfter, dir }, ...others] = json.runs;
  expect([dirname(scenarioFile), findings[0].code, others]).toEqual(['drills', 'no-dedup', []]);
  expect(accepted).toBeLessThan(50);
  expect(json.trials).toBeGreaterThan(foundAfter.trials + reproduced.replays);
  expect(existsSync(join(cwd, dir, 'history.db'))).toBe(true);

  const replay = await cli(['run', join(cwd, 'drills'), '--json']);
  expect([replay.code, replay.json.runs[0].findings[0].code]).toEqual([1, 'no-dedup']);
});

test('a budget too short to cover anything is inconclusive', async () => {
  const { code, json } = await cli(['hunt', '--budget', '1ms', '--json']);
  expect([code, json]).toMatchObject([
    3,
    { verdict: 'inconclusive', runs: [], trials: 0, reasons: ['a budget of 1ms was too short to cover anything'] },
  ]);
});

test.each([
  ['--budget', '0s'],
  ['--budget', '2'],
  ['--jobs', '0'],
  ['--shard', '3/2'],
  ['--save', 'a-file'],
])('%s %s exits 2', async (flag, value) => {
  const { code, json } = await cli(['hunt', flag, value, '--json'], { cwd: folderWith({ 'a-file': '' }) });
  expect([code, json.error.message]).toEqual([2, expect.stringContaining(flag)]);
});
