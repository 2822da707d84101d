import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { shellQuote } from '../../src/model/text.js';
import { Cleanup } from '../../src/system/cleanup.js';
import { Group } from '../../src/system/group.js';
import { packagePath } from '../../src/system/package-path.js';
import { useBroker } from '../support/broker.js';
import { folderWith } from '../support/cli.js';
import { condaBin } from '../support/conda-tools.js';
import { startApiServer } from '../support/kubernetes.js';

const example = (name: string) => readFileSync(packagePath(`examples/ci/${name}`), 'utf8');
const objectsIn = (name: string) => parseAllDocuments(example(name)).map((document) => document.toJS());
const shared = useBroker();

function ownCleanup() {
  const cleanup = new Cleanup();
  onTestFinished(() => cleanup.close());
  return cleanup;
}

/** Runs the examples' scripts as written, with one drill in place of all. */
async function machine() {
  const launcher = `#!/bin/sh\nexec ${[process.execPath, packagePath('bin/run.js')].map(shellQuote).join(' ')} "$@"\n`;
  const cwd = folderWith({ 'bin/relcheck': launcher });
  chmodSync(join(cwd, 'bin/relcheck'), 0o755);
  const base = { PATH: `${cwd}/bin:${process.env.PATH}`, RELCHECK_URL: (await shared.vhost()).url, DRILLS: 'nacks' };
  const cleanup = ownCleanup();
  async function run([shell, ...args]: string[], env: Record<string, string>) {
    const group = new Group(cleanup, shell!, args, { cwd, env: { ...env, ...base } });
    const [{ code }] = await Promise.all([group.exited, group.closed]);
    return { code, output: group.lastLines(40).join('\n') };
  }
  return { cwd, run };
}

test('actionlint accepts the workflow, and refuses one with a typo', async () => {
  const actionlint = join(await condaBin('actionlint', '1.7'), 'actionlint');
  const lint = (input: string) => spawnSync(actionlint, ['-'], { input, encoding: 'utf8' });
  const workflow = example('github-actions.yml');
  expect(lint(workflow)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(workflow.replace('matrix.shard', 'matrix.shrad')).stdout).toContain('"shrad" is not defined');
});

test("the workflow's steps run every shard, and join them", async () => {
  const { jobs } = parse(example('github-actions.yml'));
  const script = (job: string) => ['bash', '-ec', jobs[job].steps.find(({ run }: any) => /^relcheck/.test(run)).run];
  const { cwd, run } = await machine();
  const { shard: parts } = jobs.drill.strategy.matrix;
  for (const part of parts) {
    expect(await run(script('drill'), { SHARD: `${part}/${parts.length}` })).toMatchObject({ code: 0 });
    // An artifact leaves out hidden files.
    cpSync(join(cwd, 'shard'), join(cwd, `shards/${part}`), {
      recursive: true,
      filter: (path) => !/\/\.[^/]*$/.test(path),
    });
    rmSync(join(cwd, 'shard'), { recursive: true });
  }
  expect(await run(script('drill'), { SHARD: '5/4' })).toMatchObject({ code: 1 });
  expect(await run(script('verdict'), { GITHUB_STEP_SUMMARY: 'summary' })).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, 'summary'), 'utf8')).toContain('relcheck: pass');
});

test('a real API server takes the manifests under the restricted policy, and refuses a typo', async () => {
  const send = await startApiServer(ownCleanup());
  const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
  await send('/api/v1/namespaces', JSON.stringify({ metadata: { name: 'drills', labels } }));
  const create = (object: any) => {
    const group = object.apiVersion === 'v1' ? 'api' : 'apis';
    const path = `/${group}/${object.apiVersion}/namespaces/drills/${object.kind.toLowerCase()}s`;
    return send(`${path}?fieldValidation=Strict`, JSON.stringify(object));
  };
  const [claim, drills] = objectsIn('kubernetes-drills.yaml');
  for (const object of [claim, drills, ...objectsIn('kubernetes-report.yaml')])
    expect(await create(object)).toMatchObject({ status: 201, warning: undefined });
  const typo = await create({ ...drills, metadata: { name: 'typo' }, spec: { ...drills.spec, paralelism: 2 } });
  expect([typo.status, typo.body]).toEqual([400, expect.stringContaining('spec.paralelism')]);
});

test("the Indexed Job's pods run every shard, and the report waits for the last", async () => {
  const [, drills] = objectsIn('kubernetes-drills.yaml');
  const [report] = objectsIn('kubernetes-report.yaml');
  const { cwd, run } = await machine();
  function pod(job: any, index = 0) {
    const [{ command, args, env }] = job.spec.template.spec.containers;
    const variables = Object.fromEntries(env.map(({ name, value }: any) => [name, value]));
    return run([...command, ...args], { ...variables, RESULTS: cwd, JOB_COMPLETION_INDEX: String(index) });
  }
  const last = drills.spec.completions - 1;
  for (let index = 0; index < last; index++) expect(await pod(drills, index)).toMatchObject({ code: 0 });
  expect(await pod(report)).toMatchObject({ code: 3, output: expect.stringContaining('shard 4/4 is missing') });
  expect(await pod(drills, last)).toMatchObject({ code: 0 });
  expect(await pod(report)).toMatchObject({ code: 0 });
});
