import { endpointsOf } from '../broker/options.js';
import { BrokerKeeper } from '../drill/broker-keeper.js';
import { randomSeed } from '../drill/make-job.js';
import { chooseApp, type DrillOptions } from '../drill/options.js';
import { DEFAULT_OUT, prepareOut, pruneRuns } from '../history/run-folders.js';
import { recordShard } from '../history/shards.js';
import { formatDuration } from '../model/duration.js';
import type { Coverage, HuntReport, HuntRun } from '../model/hunt-result.js';
import { type Progress, SILENT } from '../model/progress.js';
import { worst } from '../model/result.js';
import { redact } from '../model/text.js';
import { withCleanup } from '../system/cleanup.js';
import { Budget } from './budget.js';
import { Logbook } from './logbook.js';
import type { Judged } from './outcome.js';
import { Patience } from './patience.js';
import { prepareAgenda } from './prepare.js';
import { Rig } from './rig.js';
import { Search } from './search.js';
import { chooseJobs } from './side-by-side.js';
import { paceOf } from './survey.js';

export interface HuntOptions extends Omit<DrillOptions, 'durationMs'> {
  budgetMs: number;
  /** Go on after a failure, for every distinct one. */
  all?: boolean;
  /** The most trials at once. */
  jobs?: number;
  /** End the search after this many trials. */
  maxTrials?: number;
  /** The folder for scenario files. By default `out`. */
  save?: string;
}

interface Yield {
  runs?: HuntRun[];
  doubts?: string[];
  coverage?: Coverage;
  oneAtATime?: string;
}

/**
 * Searches for a fault schedule that breaks the app, and shrinks it to a scenario file. Hunts that follow one another
 * can share a `keeper`, and so a warm broker.
 */
export async function hunt(
  options: HuntOptions,
  progress: Progress = SILENT,
  keeper?: BrokerKeeper,
): Promise<HuntReport> {
  const budget = new Budget(options.budgetMs);
  const { out = DEFAULT_OUT, save = out, seed = randomSeed(), shard, messages } = options;
  endpointsOf(options);
  const app = await chooseApp(options, undefined, {}, progress);
  prepareOut(out);
  return recordShard({ out, shard, job: ['hunt', app.name, messages ?? app.messages] }, () =>
    withCleanup(async (cleanup) => {
      cleanup.defer(() => pruneRuns(out));
      const rig = new Rig(cleanup, keeper ?? new BrokerKeeper(cleanup), app, { ...options, out, save, seed }, progress);
      const { runs = [], doubts = [], ...rest } = await explore(rig, budget, options, progress);
      for (const { dir } of runs) rig.keep(dir);
      const verdicts = runs.map(({ verdict }) => (verdict === 'fail' ? verdict : 'inconclusive'));
      return {
        schemaVersion: 1,
        verdict: worst(doubts.length > 0 ? [...verdicts, 'inconclusive'] : verdicts),
        reasons: doubts.length > 0 ? doubts.map(redact) : undefined,
        ...{ runs, trials: rig.trials, app: app.name, seed, durationMs: budget.spentMs, jobs: rig.jobs, ...rest },
      };
    }),
  );
}

async function explore(rig: Rig, budget: Budget, options: HuntOptions, progress: Progress): Promise<Yield> {
  const tooShort = `a budget of ${formatDuration(budget.totalMs)} was too short to cover anything`;
  const calm = { faults: [], messages: options.messages ?? rig.app.messages };
  const patience = new Patience();
  const baseline = await budget.until(0, ({ signal }) => patience.sitOut(rig, calm, signal).outcome);
  if (baseline.status === 'broke') throw baseline.error;
  if (!('run' in baseline)) return { doubts: [tooShort] };
  if (baseline.status !== 'passed') return { runs: [saved(rig, baseline)] };

  rig.paceMs = paceOf(baseline.history);
  let { jobs, oneAtATime } = chooseJobs(rig.app, options.jobs, baseline.run.broker.external === true);
  if (jobs > 1) {
    // The app file cannot show all that an app shares: a port for its metrics, say.
    rig.jobs = jobs;
    const pair = await budget.until(0, ({ signal }) =>
      Promise.all([calm, calm].map((trial) => patience.sitOut(rig, trial, signal).outcome)),
    );
    if (pair.some(({ status }) => status !== 'passed' && status !== 'stopped')) {
      rig.jobs = 1;
      oneAtATime = "two runs with no faults got in each other's way";
    }
  }

  const logbook = new Logbook();
  const agenda = prepareAgenda(rig, baseline, logbook, options.shard);
  const tools = { rig, budget, patience, progress };
  const search = new Search(agenda, logbook, tools, { ...options, baselineMs: baseline.run.durationMs });
  await search.run();
  const runs = search.finds.map(({ proof, ...rest }) => ({ ...saved(rig, proof), ...rest }));
  const coverage = logbook.coverage(agenda.notReached);
  const { doubts } = search;
  if (logbook.coveredCount + doubts.length === 0)
    doubts.push(
      coverage.missed + coverage.undecided.length > 0 ? 'no trial both hit something and reached a verdict' : tooShort,
    );
  return { runs, doubts, coverage, oneAtATime };
}

function saved(rig: Rig, { trial, run }: Judged): HuntRun {
  const { path, text } = rig.save(trial);
  return { ...run, scenarioFile: path, scenarioText: text };
}
