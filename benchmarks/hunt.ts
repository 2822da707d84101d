import { join } from 'node:path';
import { BrokerKeeper } from '../src/drill/broker-keeper.js';
import { makeJob, randomSeed } from '../src/drill/make-job.js';
import { BUILT_IN, chooseApp, type DrillOptions } from '../src/drill/options.js';
import { runJob } from '../src/drill/run-jobs.js';
import { hunt, type HuntOptions } from '../src/hunt/hunt.js';
import { formatDuration } from '../src/model/duration.js';
import type { HuntReport, HuntRun } from '../src/model/hunt-result.js';
import { SILENT } from '../src/model/progress.js';
import type { Verdict } from '../src/model/result.js';
import { plural } from '../src/model/text.js';
import { FLAW_NAMES } from '../src/pipeline/settings.js';
import { huntText } from '../src/report/hunt-text.js';
import { loadScenario } from '../src/spec/scenario.js';
import { withCleanup } from '../src/system/cleanup.js';
import { scratchFolder } from '../src/system/scratch.js';
import { prepareExample } from '../test/support/examples.js';
import type { Row, Suite } from './suite.js';

const BUDGET_MS = 120_000;
const MEDIAN_MS = 20_000;
const REPLAYS = { count: 10, failing: 9, settleMs: 1500 };
const CLEAN = { trials: 500, messages: 200, perMinute: 60 };
/** Each naive app file, and its correct twin. */
const EXAMPLES = [
  ['node-connection-manager', 'consumer-naive', 'consumer'],
  ['node-connection-manager', 'producer-naive', 'producer'],
  ['python-pika', 'naive', 'relcheck'],
  ['java-mariadb', 'naive', 'relcheck'],
] as const;

/** Hunts on one warm broker. */
class Range {
  /** A user's hunt starts a broker first, so this is taken off each budget and added to each time. */
  private bootMs = 0;

  private constructor(
    private readonly keeper: BrokerKeeper,
    private readonly out: string,
  ) {}

  static open(work: (range: Range) => Promise<Row[]>): Promise<Row[]> {
    return withCleanup(async (cleanup) => {
      const range = new Range(new BrokerKeeper(cleanup), scratchFolder(cleanup));
      const startedAt = performance.now();
      await range.keeper.get({}, SILENT);
      range.bootMs = performance.now() - startedAt;
      return work(range);
    });
  }

  hunt(options: Partial<HuntOptions>): Promise<HuntReport> {
    return hunt({ budgetMs: BUDGET_MS - this.bootMs, out: this.out, ...options }, SILENT, this.keeper);
  }

  /** The time that the hunt took to its find, and the row that judges the file by replays of its own. */
  async catch(what: string, flawed: DrillOptions, correct: DrillOptions): Promise<{ ms: number; row: Row }> {
    const target = `≤ 2 faults, fails ≥ ${REPLAYS.failing} of ${REPLAYS.count}, passes once fixed`;
    const report = await this.hunt(flawed);
    const [run] = report.runs;
    if (!run?.foundAfter) {
      console.error(huntText(report));
      return { ms: Infinity, row: { what, measured: `not found in ${report.trials} trials`, target, met: false } };
    }
    let failed = 0;
    // The hunt has proven it under the real settle, and the correct twin below gets that too.
    for (let replay = 0; replay < REPLAYS.count; replay++)
      if ((await this.replay(run, { ...flawed, settleMs: REPLAYS.settleMs })) === 'fail') failed++;
    const fixed = await this.replay(run, correct);
    const ms = this.bootMs + run.foundAfter.ms;
    const measured = [
      `trial ${run.foundAfter.trials} at ${formatDuration(ms)}, done at ${formatDuration(this.bootMs + report.durationMs)}`,
      `${run.faults.map(({ fault }) => fault).join(' + ')}, ${plural(run.accepted, 'message')}`,
      `fails ${failed} of ${REPLAYS.count}; once fixed: ${fixed}`,
    ];
    console.error(`${what}: ${measured.join('; ')}`);
    const met = run.faults.length <= 2 && failed >= REPLAYS.failing && fixed === 'pass';
    return { ms, row: { what, measured: measured.join('\n'), target, met } };
  }

  private async replay({ scenarioFile }: HuntRun, options: DrillOptions): Promise<Verdict | 'skipped'> {
    const app = await chooseApp(options, undefined, {}, SILENT);
    const job = makeJob(loadScenario(scenarioFile!), app, { ...options, seed: randomSeed() });
    return (await runJob(job, await this.keeper.get(job.broker, SILENT), this.out, SILENT)).verdict;
  }
}

/** One of `parts` shares of the flaws. */
export function flaws(part: number, parts: number): Suite {
  const measure = (): Promise<Row[]> =>
    Range.open(async (range) => {
      const catches = [];
      for (const flaw of FLAW_NAMES.filter((_, index) => index % parts === part - 1))
        catches.push(await range.catch(flaw, { app: BUILT_IN, pipeline: { flaw } }, { app: BUILT_IN }));
      const median = catches.map(({ ms }) => ms).toSorted((a, b) => a - b)[catches.length >> 1]!;
      const timing = { measured: formatDuration(median), target: `< ${formatDuration(MEDIAN_MS)}` };
      return [...catches.map(({ row }) => row), { what: 'median time to a find', ...timing, met: median < MEDIAN_MS }];
    });
  return { measure };
}

/** One of `parts` shards of a hunt on the correct pipeline. */
export function clean(part: number, parts: number): Suite {
  const measure = (): Promise<Row[]> =>
    Range.open(async (range) => {
      const maxTrials = CLEAN.trials / parts;
      const size = { messages: CLEAN.messages, shard: { index: part, count: parts } };
      const report = await range.hunt({ app: BUILT_IN, budgetMs: 3_600_000, maxTrials, ...size });
      const { verdict, trials, seed, durationMs, jobs } = report;
      console.error(huntText(report));
      const perMinute = (trials / durationMs) * 60_000;
      return [
        {
          what: `the correct pipeline, seed ${seed}`,
          measured: `${verdict} after ${trials} trials`,
          target: `no alarm in ${maxTrials}`,
          met: verdict === 'pass' && trials >= maxTrials,
        },
        {
          what: `${CLEAN.messages} messages, ${jobs} at a time, broker restarts included`,
          measured: `${Math.round(perMinute)} trials a minute`,
          target: `≥ ${CLEAN.perMinute}`,
          met: perMinute >= CLEAN.perMinute,
        },
      ];
    });
  return { measure };
}

/** It needs the packages in .ci/packages.txt. */
export const examples: Suite = {
  measure: () =>
    Range.open(async (range) => {
      const rows: Row[] = [];
      for (const [name, naive, correct] of EXAMPLES)
        await withCleanup(async (cleanup) => {
          const { folder, variables } = await prepareExample(cleanup, name);
          Object.assign(process.env, variables);
          const app = (file: string): DrillOptions => ({ app: join(folder, `${file}.yaml`) });
          rows.push((await range.catch(`${name}/${naive}.yaml`, app(naive), app(correct))).row);
        });
      return rows;
    }),
};
