import { BrokerKeeper } from '../src/drill/broker-keeper.js';
import { runJob } from '../src/drill/run-jobs.js';
import { SILENT } from '../src/model/progress.js';
import { withCleanup } from '../src/system/cleanup.js';
import { Group } from '../src/system/group.js';
import { scratchFolder } from '../src/system/scratch.js';
import { builtInJob } from './built-in-job.js';
import type { Row } from './suite.js';

const CASES: { drill: string; flaw?: string; runs: number }[] = [
  ...Object.entries({ 'kill-broker': 'transient', unroutable: 'ignore-returns', 'lost-acks': 'no-dedup' }).flatMap(
    ([drill, flaw]) => [
      { drill, runs: 20 },
      { drill, flaw, runs: 20 },
    ],
  ),
  ...['kill-leader', 'rolling-restart', 'partition', 'partition-client-side', 'lose-majority'].map((drill) => ({
    drill,
    runs: 10,
  })),
];

/** The same verdict run after run, while another process keeps a core busy. */
export function measure(): Promise<Row[]> {
  return withCleanup(async (cleanup) => {
    void new Group(cleanup, process.execPath, ['-e', 'for (;;);']);
    const [keeper, out] = [new BrokerKeeper(cleanup), scratchFolder(cleanup)];
    const rows: Row[] = [];
    for (const { drill, flaw, runs } of CASES) {
      const expected = flaw ? 'fail' : 'pass';
      let right = 0;
      for (let run = 0; run < runs; run++) {
        const job = await builtInJob(drill, { pipeline: { flaw } });
        const { verdict, reasons } = await runJob(job, await keeper.get(job.broker, SILENT), out, SILENT);
        if (verdict === expected) right++;
        else console.error(`${job.replay}: ${verdict}, ${reasons.join('; ')}`);
      }
      rows.push({
        what: `${drill}${flaw ? ` --flaw ${flaw}` : ''}`,
        measured: `${right} × ${expected}`,
        target: `${runs}`,
        met: right === runs,
      });
    }
    return rows;
  });
}
