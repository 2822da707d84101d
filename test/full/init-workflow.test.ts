import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/system/package-path.js';
import { cli, folderWith } from '../support/cli.js';
import { condaBin } from '../support/conda-tools.js';

const WORKFLOW = '.github/workflows/relcheck.yml';

/** A project after init, and a way to run its job's steps as a runner would. */
async function project() {
  const { cwd } = await cli(['init'], { cwd: folderWith({ path: '' }) });
  const { steps } = parse(readFileSync(join(cwd, WORKFLOW), 'utf8')).jobs['zero-loss'];
  const step = (name: string, variables = {}) => {
    const PATH = [...readFileSync(join(cwd, 'path'), 'utf8').split('\n').filter(Boolean), process.env.PATH].join(':');
    const runner = { PATH, GITHUB_PATH: 'path', GITHUB_STEP_SUMMARY: 'summary.md', RUNNER_TEMP: join(cwd, 'temp') };
    const { run } = steps.find((candidate: { name?: string }) => candidate.name === name);
    return spawnSync('bash', ['-ec', run], { cwd, env: { ...process.env, ...runner, ...variables }, encoding: 'utf8' });
  };
  return { cwd, step };
}

test('actionlint has nothing against the job', async () => {
  const actionlint = join(await condaBin('actionlint', '1.7'), 'actionlint');
  const { cwd } = await project();
  expect(spawnSync(actionlint, [WORKFLOW], { cwd, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

test("the job runs the project's own relcheck, and fails if that does not pass", async () => {
  const { cwd, step } = await project();
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(packagePath('bin/run.js'), join(cwd, 'node_modules/.bin/relcheck'));
  expect(step('Find relcheck').status).toBe(0);
  expect(step('Assert zero loss')).toMatchObject({
    status: 4,
    stderr: expect.stringMatching(/start-consumer.*not found/),
  });
});

test('the job installs a tarball whose path looks like the name of a GitHub repository', async () => {
  const { cwd, step } = await project();
  const contents = folderWith({
    'package/package.json': JSON.stringify({ name: 'relcheck', version: '0.0.0', bin: 'run' }),
    'package/run': '#!/bin/sh\necho from the tarball',
  });
  mkdirSync(join(cwd, 'vendor'));
  execFileSync('tar', ['-czf', join(cwd, 'vendor/relcheck.tgz'), '-C', contents, 'package']);
  const noNetwork = { npm_config_offline: 'true', npm_config_git: 'false' };
  expect(step('Find relcheck', { RELCHECK_PACKAGE: 'vendor/relcheck.tgz', ...noNetwork })).toMatchObject({ status: 0 });
  expect(step('Assert zero loss').stdout).toBe('from the tarball\n');
});

test.each(['', 'relcheck', 'relcheck@1'])('the job asks no registry for a package named "%s"', async (name) => {
  const { step } = await project();
  expect(step('Find relcheck', { RELCHECK_PACKAGE: name })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('::error::'),
  });
});
