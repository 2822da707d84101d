import type { Broker } from '../broker/broker.js';
import { judge } from '../check/judge.js';
import { readHistory } from '../history/reader.js';
import { deleteRun, makeRunFolder, prepareOut, pruneRuns } from '../history/run-folders.js';
import { HistoryWriter } from '../history/writer.js';
import { CannotRunError, messageOf } from '../model/errors.js';
import { IdTable } from '../model/id-table.js';
import type { Progress } from '../model/progress.js';
import { type Report, reportOf, type RunResult } from '../model/result.js';
import { plural } from '../model/text.js';
import type { BrokerInfo } from '../model/topology.js';
import { withCleanup } from '../system/cleanup.js';
import { BrokerKeeper } from './broker-keeper.js';
import { type Job, obstacleTo, planOf, unknownInApp } from './job.js';
import { recordRun } from './record-run.js';

/** Record, then judge. */
export async function runJob(job: Job, broker: Broker, out: string, progress: Progress): Promise<RunResult> {
  const record = { dir: makeRunFolder(out, job.scenario.name), ids: new IdTable() };
  const reach = await recordRun(job, broker, record, progress);
  const run = judge(readHistory(record.dir, record.ids));
  if (reach.size === 0 || !mayRefit(job, run)) return run;
  progress.step(`${job.scenario.name}: again, for a process that sees only some of the messages`);
  deleteRun(record.dir);
  return runJob({ ...job, reach }, broker, out, progress);
}

/** A built-in drill must fit any app, so it gets one more run if all that was amiss is a trigger that did not come. */
function mayRefit({ scenario, rounds, reach }: Job, { checks }: RunResult): boolean {
  const isClean = checks.every(({ name, status }) => name === 'fault' || status === 'pass');
  return scenario.builtIn && rounds.count === 1 && reach === undefined && isClean;
}

/** Runs the jobs one after another, on one warm broker where they can share it. */
export function runJobs(jobs: Job[], out: string, progress: Progress): Promise<Report> {
  prepareOut(out);
  return withCleanup(async (cleanup) => {
    cleanup.defer(() => pruneRuns(out));
    const keeper = new BrokerKeeper(cleanup);
    const runs: RunResult[] = [];
    for (const [index, job] of jobs.entries()) {
      const { name } = job.scenario;
      const skip = (cause: string): RunResult =>
        recordSkip(job, runs.at(-1)?.broker ?? { version: 'none', nodes: 0 }, out, cause);
      try {
        const cause = obstacleTo(job) ?? unknownInApp(job)?.cause;
        if (cause) runs.push(skip(cause));
        else {
          const broker = await keeper.get(job.broker, progress);
          progress.step(`${name}: running${jobs.length > 1 ? ` (${index + 1} of ${jobs.length})` : ''}`);
          runs.push(await runJob(job, broker, out, progress));
        }
      } catch (error) {
        if (job.skippable && error instanceof CannotRunError && error.code === 'cannot-mount')
          runs.push(skip(error.message));
        // A loss that has been proven is worth more than the news that a later run could not take place.
        else if (runs.some(({ verdict }) => verdict === 'fail'))
          return reportOf(runs, [`${name} could not run: ${messageOf(error)}`]);
        else throw error;
      }
      if (jobs.length > 1) progress.step(`${name}: ${runs.at(-1)!.verdict}`);
      const left = jobs.slice(index + 1);
      if (left.length > 0 && left.every(({ app }) => app.name === job.app.name) && isHopeless(runs, job.app.name))
        return reportOf(runs, [`Stopped with ${plural(left.length, 'run')} to go, as no run could read the ledgers.`]);
    }
    return reportOf(runs);
  });
}

/** A mistake in the app file would make every run wait out `settle`. One run alone may owe its trouble to its fault. */
function isHopeless(runs: RunResult[], appName: string): boolean {
  const tried = runs.filter(({ app, verdict }) => app === appName && verdict !== 'skipped');
  return tried.length > 1 && tried.every(({ checks }) => checks.some(({ name }) => name === 'ledgers'));
}

/** A skip is stored like any run, so that a report of shards misses nothing. */
function recordSkip(job: Job, broker: BrokerInfo, out: string, detail: string): RunResult {
  const dir = makeRunFolder(out, job.scenario.name);
  const topology = { queues: [], exchanges: [], bindings: [] };
  new HistoryWriter(dir, planOf(job, broker), new IdTable()).seal([], { reason: 'skipped', detail, atMs: 0, topology });
  return judge(readHistory(dir));
}
