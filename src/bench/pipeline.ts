import { openBroker } from '../broker/open.js';
import { redisCommand } from '../install/redis.js';
import type { Advice, BenchCheck, Length } from '../model/bench-result.js';
import { describeRow, type PipelineCase, type PipelineResult, type PipelineRow } from '../model/pipeline-result.js';
import { type Progress, SILENT } from '../model/progress.js';
import { CLASSES, OFFENDING_CLASSES } from '../model/result.js';
import { formatCount } from '../model/text.js';
import { withCleanup } from '../system/cleanup.js';
import { Latencies } from './latencies.js';
import { type PipelineBenchOptions, planPipeline } from './pipeline-options.js';
import { type PipelineFigures, pipelineTrial } from './pipeline-trial.js';
import { interleave, median, rounded, spread } from './sweep.js';

export type { PipelineBenchOptions };

/** A row that reaches less than this share of the rate has fallen behind. */
const KEEPS_UP = 0.9;

/** Measures the built-in pipeline from an order to its effect, and accounts for every order by its id. */
export async function benchPipeline(
  options: PipelineBenchOptions = {},
  progress: Progress = SILENT,
): Promise<PipelineResult> {
  const { settings, cases } = planPipeline(options);
  const redisServer = cases.some(({ dedup }) => dedup === 'redis') ? await redisCommand(progress) : undefined;
  const subjects = cases.map((one) => ({ one, windows: new Latencies() }));
  return withCleanup(async (cleanup) => {
    const broker = await openBroker(cleanup, { ...options, directLinks: true }, progress);
    const runs = await interleave(subjects, settings.repeat, (subject, position) => {
      progress.step(`Measuring ${describeRow(subject.one, cases)} (${position})`);
      return pipelineTrial(broker, { ...subject, length: settings, redisServer }, progress);
    });
    const results = subjects.map(({ one, windows }, index) => rowOf(one, windows, runs[index]!));
    const checks = audit(results);
    const verdict = checks.every(({ passed }) => passed) ? 'pass' : 'fail';
    const advice = adviseOn(settings, results);
    return { schemaVersion: 1, verdict, broker: broker.info, settings, results, checks, advice };
  });
}

function rowOf(one: PipelineCase, windows: Latencies, runs: PipelineFigures[]): PipelineRow {
  const sum = (figure: (run: PipelineFigures) => number): number => runs.reduce((all, run) => all + figure(run), 0);
  const rates = runs.map(({ perSecond }) => rounded(perSecond, 2));
  const counts = CLASSES.map((name) => [name, sum((run) => run.counts[name])]);
  return {
    ...one,
    messages: windows.count,
    perSecond: rounded(median(rates), 2),
    perSecondSpread: spread(rates),
    windowMs: windows.percentiles(),
    windowCurve: windows.curve(),
    accepted: sum(({ accepted }) => accepted),
    counts: Object.fromEntries(counts),
  };
}

function audit(rows: PipelineRow[]): BenchCheck[] {
  const failures = rows.flatMap((row): BenchCheck[] => {
    const offences = OFFENDING_CLASSES.filter((name) => row.counts[name] > 0);
    const listed = offences.map((name) => `${formatCount(row.counts[name])} ${name}`).join(', ');
    return listed ? [{ check: 'audit', passed: false, message: `${describeRow(row, rows)}: ${listed}` }] : [];
  });
  return failures.length > 0 ? failures : [{ check: 'audit', passed: true, message: 'every order was applied once' }];
}

/** The last order may wait out a whole poll, which lowers the rate of a short run and is no backlog. */
function fellBehind({ perSecond, pollMs }: PipelineRow, { rate, durationMs, messages = 0 }: Length): boolean {
  if (!rate) return false;
  const loadMs = durationMs ?? (messages / rate) * 1000;
  return perSecond < (KEEPS_UP * rate * loadMs) / (loadMs + pollMs);
}

function adviseOn(length: Length, rows: PipelineRow[]): Advice[] {
  const { rate, durationMs } = length;
  const slow = rows.filter((row) => fellBehind(row, length));
  const words = {
    'flat-out':
      !rate && 'Flat out, the window is mostly time spent in a backlog. For the window at your load, give --rate.',
    'fell-behind':
      slow.length > 0 &&
      `Short of --rate: ${slow.map((row) => describeRow(row, rows)).join('; ')}. ` +
        `If that holds over a longer ${durationMs ? '--duration' : 'run'}, the window grows without end.`,
    'one-writer':
      rows.some(({ consumers }) => consumers > 1) &&
      'The consumers share one SQLite file, which takes one writer at a time, so more of them overlap only the rest of their work.',
    'redis-unsafe':
      rows.some(({ dedup }) => dedup === 'redis') &&
      'Redis keys do not commit with the effect, so a crash can lose or repeat it. See `relcheck chaos kill-consumer lose-dedup-store --app built-in --dedup redis`.',
  };
  return Object.entries(words).flatMap(([code, message]) => (message ? { code, message } : []));
}
