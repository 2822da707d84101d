import { openBroker } from '../broker/open.js';
import { type ConfirmRow, type ConfirmsResult, describeCase } from '../model/bench-result.js';
import { type Progress, SILENT } from '../model/progress.js';
import { withCleanup } from '../system/cleanup.js';
import { adviseOn, timeoutAdvice } from './advice.js';
import { type ConfirmsOptions, planConfirms } from './confirm-options.js';
import { prepareChecks } from './gates.js';
import { Latencies } from './latencies.js';
import { interleave, median, rounded, spread } from './sweep.js';
import { type Figures, type Subject, Trial } from './trial.js';

export type { ConfirmsOptions };

/** Measures what each confirm mode costs. Client CPU is that of this process, so keep it otherwise idle. */
export async function benchConfirms(
  options: ConfirmsOptions = {},
  progress: Progress = SILENT,
): Promise<ConfirmsResult> {
  const { settings, cases } = planConfirms(options);
  const check = await prepareChecks(options, cases);
  const subjects = cases.map((one) => ({
    one,
    latencies: new Latencies(),
    waits: settings.rate || settings.nackRate ? new Latencies() : undefined,
  }));
  return withCleanup(async (cleanup) => {
    const broker = await openBroker(cleanup, { ...options, directLinks: true }, progress);
    const runs = await interleave(subjects, settings.repeat, (subject, position) => {
      progress.step(`Measuring ${describeCase(subject.one)} (${position})`);
      return withCleanup(async (own) =>
        new Trial(own, await broker.openWorkspace(own), subject, settings).run(progress),
      );
    });
    const results = subjects.map((subject, index) => rowOf(subject, runs[index]!));
    for (const row of results) row.ratioToSingle = ratioToSingle(row, results);
    const checks = check(results);
    const verdict = checks.every(({ passed }) => passed) ? 'pass' : 'fail';
    const advice = adviseOn(broker.info, settings, results);
    return { schemaVersion: 1, verdict, broker: broker.info, settings, results, checks, advice };
  });
}

function rowOf({ one, latencies, waits }: Subject, runs: Figures[]): ConfirmRow {
  const sum = (figure: keyof Figures): number => runs.reduce((total, run) => total + run[figure], 0);
  const rates = runs.map(({ perSecond }) => rounded(perSecond, 2));
  return {
    ...one,
    unsafe: one.mode === 'none',
    messages: sum('messages'),
    perSecond: rounded(median(rates), 2),
    perSecondSpread: spread(rates),
    ratioToSingle: null,
    latencyMs: latencies.percentiles(),
    cpuUsPerMessage: rounded(median(runs.map((run) => run.cpuUsPerMessage)), 2),
    missing: sum('missing'),
    nacked: sum('nacked'),
    resent: sum('resent'),
    duplicates: sum('duplicates'),
    unsent: sum('unsent'),
    ...timeoutAdvice(waits ?? latencies),
    latencyCurve: latencies.curve(),
    histogram: latencies.encode(),
  };
}

function ratioToSingle(row: ConfirmRow, rows: ConfirmRow[]): number | null {
  const single = rows.find(
    ({ mode, queueType, size, publishers }) =>
      mode === 'single' && queueType === row.queueType && size === row.size && publishers === row.publishers,
  );
  return single ? rounded(row.perSecond / single.perSecond, 2) : null;
}
