import { endpointsOf } from '../broker/options.js';
import { DEFAULT_OUT } from '../history/run-folders.js';
import { partOf, recordShard } from '../history/shards.js';
import { CannotRunError } from '../model/errors.js';
import { type Progress, SILENT } from '../model/progress.js';
import type { Report } from '../model/result.js';
import { isAppFile } from '../spec/app.js';
import { drillNames, loadDrill, loadScenario, type Scenario, scenarioFiles } from '../spec/scenario.js';
import { type Job, needsOf, obstacleTo, unknownInApp } from './job.js';
import { makeJob, randomSeed } from './make-job.js';
import { chooseApp, type DrillOptions } from './options.js';
import { runJobs } from './run-jobs.js';

export const ALL = 'all';

/** Runs built-in drills by name. `all` is every drill, with those for a cluster only where there is one. */
export async function runDrills(
  names: string[],
  options: DrillOptions = {},
  progress: Progress = SILENT,
): Promise<Report> {
  return runAll(await drillJobs(names, options, progress), options, progress);
}

/** In the same order on every machine, since shards go by it. */
export async function drillJobs(names: string[], options: DrillOptions, progress: Progress): Promise<Job[]> {
  const named = names.filter((name) => name.toLowerCase() !== ALL).map(loadDrill);
  if (named.length === names.length) return jobsOf(named, options, progress);
  const jobs = await jobsOf(drillNames().map(loadDrill), options, progress);
  const hasCluster = ({ app }: Job): boolean =>
    (options.url?.length ? endpointsOf(options).length : (options.nodes ?? app.broker.nodes ?? 1)) > 1;
  const chosen = jobs
    .map((job) => ({ ...job, skippable: !named.some(({ name }) => name === job.scenario.name) }))
    .filter((job) => !job.skippable || hasCluster(job) || !needsOf(job.scenario).has('cluster'));
  // A drill that needs a broker of its own goes last, so that the others share one.
  return chosen.toSorted((a, b) => Number(a.broker.powerSwitch ?? 0) - Number(b.broker.powerSwitch ?? 0));
}

/** Runs scenario files, and the scenario files in folders. */
export async function runScenarios(
  paths: string[],
  options: DrillOptions = {},
  progress: Progress = SILENT,
): Promise<Report> {
  const scenarios = paths.flatMap((path) => scenarioFiles(path, isAppFile)).map((path) => loadScenario(path));
  return runAll(await jobsOf(scenarios, options, progress), options, progress);
}

async function jobsOf(scenarios: Scenario[], options: DrillOptions, progress: Progress): Promise<Job[]> {
  endpointsOf(options);
  const seed = options.seed ?? randomSeed();
  const jobs: Job[] = [];
  for (const scenario of scenarios)
    jobs.push(makeJob(scenario, await chooseApp(options, scenario.app, scenario.env, progress), { ...options, seed }));
  return jobs;
}

/** Whatever is wrong with any of the jobs is said before a broker starts. */
function runAll(jobs: Job[], options: DrillOptions, progress: Progress): Promise<Report> {
  for (const job of jobs.filter(({ skippable }) => !skippable)) {
    const { name, builtIn, source } = job.scenario;
    const unknown = unknownInApp(job);
    if (unknown && !builtIn) throw source.error(['faults', unknown.index, 'process'], unknown.cause);
    const obstacle = obstacleTo(job);
    if (obstacle) throw new CannotRunError('cannot-inject', `Cannot run ${name}, and nothing was done. ${obstacle}`);
  }
  const { shard, out = DEFAULT_OUT } = options;
  return recordShard({ out, shard, job: [options.pipeline ?? {}, jobs.map(identityOf)] }, () =>
    runJobs(partOf(jobs, shard), out, progress),
  );
}

/** Seeds, URLs and folders are left out, as they may differ between the machines that share a job. */
function identityOf({ scenario, app, rounds, broker }: Job): unknown {
  const faults = scenario.faults.map((spec) => ({ ...spec, fault: spec.fault.name }));
  return [
    scenario.name,
    faults,
    scenario.allow,
    scenario.limits,
    app.name,
    app.allow,
    rounds,
    broker.rabbitmq,
    broker.nodes,
  ];
}
