import { join } from 'node:path';
import { Latencies } from '../src/bench/latencies.js';
import { PipelineBooks } from '../src/bench/pipeline-books.js';
import { planPipeline } from '../src/bench/pipeline-options.js';
import { pipelineSettings, pipelineTrial } from '../src/bench/pipeline-trial.js';
import { interleave, median } from '../src/bench/sweep.js';
import type { Broker } from '../src/broker/broker.js';
import { openBroker } from '../src/broker/open.js';
import { makeJob } from '../src/drill/make-job.js';
import { BUILT_IN, chooseApp } from '../src/drill/options.js';
import { runJob } from '../src/drill/run-jobs.js';
import { RUN_PARTS } from '../src/history/run-folders.js';
import { redisCommand } from '../src/install/redis.js';
import type { PipelineCase } from '../src/model/pipeline-result.js';
import { SILENT } from '../src/model/progress.js';
import { formatCount } from '../src/model/text.js';
import { loadScenario } from '../src/spec/scenario.js';
import { withCleanup } from '../src/system/cleanup.js';
import { scratchFolder } from '../src/system/scratch.js';
import { defaultRunRow } from './cli.js';
import type { Row } from './suite.js';

const ROUNDS = 5;
const { settings: LENGTH, cases } = planPipeline({ modes: ['async'], durationMs: 3000, warmupMs: 1500 });
const USUAL = cases[0]!;

export async function measure(): Promise<Row[]> {
  const rows = await withCleanup(async (cleanup) => {
    const redisServer = await redisCommand(SILENT);
    const broker = await openBroker(cleanup, {});
    const direct = (change: Partial<PipelineCase>) => async (): Promise<number> => {
      const subject = { one: { ...USUAL, ...change }, length: LENGTH, windows: new Latencies(), redisServer };
      const { accepted, counts, perSecond } = await pipelineTrial(broker, subject, SILENT);
      if (counts.applied !== accepted) throw new Error(`Of ${accepted} orders: ${JSON.stringify(counts)}`);
      return perSecond;
    };
    const entrants = {
      'dedup by table': direct({}),
      'through the recording proxy': () => throughProxy(broker),
      'dedup by business-key': direct({ dedup: 'business-key' }),
      'dedup by redis': direct({ dedup: 'redis' }),
      'a commit a message': direct({ commitBatch: 1 }),
    };
    await throughProxy(broker); // Warms the broker and this process up.
    const rates = (await interleave(Object.values(entrants), ROUNDS, (run) => run())).map(median);
    return [
      ...Object.keys(entrants).map((what, index) => ({
        what,
        measured: `${formatCount(rates[index]!)} orders/s`,
        target: '',
      })),
      ratioRow('group commit, to a commit a message', rates[0]! / rates.at(-1)!, 8),
      ratioRow('through the proxy, to direct', rates[1]! / rates[0]!, 0.9),
    ];
  });
  return [...rows, await withCleanup((cleanup) => defaultRunRow(cleanup, 'pipeline'))];
}

/** The same load as a drill with no fault, which records every frame and is judged. */
function throughProxy(broker: Broker): Promise<number> {
  return withCleanup(async (cleanup) => {
    const out = scratchFolder(cleanup);
    const options = { app: BUILT_IN, pipeline: pipelineSettings(USUAL, LENGTH), seed: 1 };
    const job = makeJob(
      loadScenario('calm.yaml', 'faults: []'),
      await chooseApp(options, undefined, {}, SILENT),
      options,
    );
    const { verdict, reasons, dir } = await runJob(job, broker, out, SILENT);
    if (verdict !== 'pass') throw new Error(reasons.join('; '));
    return new PipelineBooks(cleanup, join(dir, RUN_PARTS.app)).measure(new Latencies());
  });
}

function ratioRow(what: string, ratio: number, least: number): Row {
  return { what, measured: ratio.toFixed(2), target: `≥ ${least}`, met: ratio >= least };
}
