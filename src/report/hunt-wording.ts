import { formatDuration } from '../model/duration.js';
import {
  type Coverage,
  type HuntReport,
  type HuntRun,
  type Reproduced,
  type Stage,
  STAGES,
  type Untested,
} from '../model/hunt-result.js';
import type { Report } from '../model/result.js';
import { formatCount, plural } from '../model/text.js';
import type { Grid } from './grids.js';
import { gist } from './wording.js';

const STAGE_NAMES: Record<Stage, string> = {
  steps: 'each fault at each step',
  sweep: 'kills swept over delays',
  variations: 'longer, later and dearer faults',
  combinations: 'random combinations',
};
const UNDECIDED_SHOWN = 10;

export interface CoverageSheet {
  grids: Grid[];
  note: string;
  lists: { title: string; checks: { status: 'skipped' | 'inconclusive'; text: string }[] }[];
}

/** Shards that have been joined have only a number of trials. */
export function isHunt(report: Report): report is HuntReport {
  return 'jobs' in report;
}

export function huntFacts({ app, seed, trials, durationMs, jobs }: HuntReport): string {
  return [app, `seed ${seed}`, `${plural(trials, 'trial')} in ${formatDuration(durationMs)}`, `${jobs} at a time`].join(
    ' · ',
  );
}

/** The file that a hunt wrote for this failure. */
export function shrunkScenario(run: HuntRun): { file: string; rate: string; text: string } | undefined {
  const { scenarioFile, scenarioText, reproduced, verdict } = run;
  if (verdict !== 'fail' || !scenarioText) return undefined;
  const rate = reproduced ? `, ${rateText(reproduced)}` : '';
  return { file: scenarioFile!, rate, text: scenarioText.trimEnd() };
}

function rateText({ failed, replays }: Reproduced): string {
  return replays === 0
    ? 'which the budget left no time to replay'
    : `which failed in ${failed} of ${plural(replays, 'replay')}`;
}

/** After a failure, what else was tried is beside the point. */
export function coverageSheet({ coverage, runs }: HuntReport): CoverageSheet | undefined {
  if (!coverage || runs.length > 0) return undefined;
  const { stages, faults, missed, notApplicable, undecided } = coverage;
  const grid = (title: string, rows: [string, Coverage['stages'][Stage]][]): Grid => ({
    head: [title, 'covered', 'not reached'],
    rows: rows.map(([name, { covered, notReached }]) => [
      name,
      formatCount(covered),
      notReached ? formatCount(notReached) : '',
    ]),
    figures: [1, 2],
  });
  const list = (title: string, status: 'skipped' | 'inconclusive', items: Untested[]) => ({
    title,
    checks: items.map(({ what, why }) => ({ status, text: `${what}: ${why}` })),
  });
  return {
    grids: [
      grid(
        'stage',
        STAGES.map((stage) => [STAGE_NAMES[stage], stages[stage]]),
      ),
      grid(
        'fault',
        faults.map((one) => [one.fault, one]),
      ),
    ].filter(({ rows }) => rows.length > 0),
    note: missed > 0 ? `Not counted: ${plural(missed, 'trial')} in which a fault hit nothing.` : '',
    lists: [
      list('Does not apply', 'skipped', notApplicable),
      list('Undecided', 'inconclusive', undecided.slice(0, UNDECIDED_SHOWN)),
    ].filter(({ checks }) => checks.length > 0),
  };
}

export function huntGist({ runs, reasons = [], coverage, verdict }: HuntReport): string {
  const found = runs.map((run) => `${gist(run)}${run.reproduced ? '' : ', with no fault at all'}`);
  if (verdict !== 'pass') return [...found, ...reasons].join('; ');
  const stages = Object.values(coverage!.stages);
  const covered = stages.reduce((sum, stage) => sum + stage.covered, 0);
  const left = stages.reduce((sum, { notReached = 0 }) => sum + notReached, 0);
  return [
    `nothing found in ${plural(covered, 'trial')} that hit`,
    left > 0 && `${formatCount(left)} more not reached`,
    coverage!.undecided.length > 0 && `${formatCount(coverage!.undecided.length)} undecided`,
  ]
    .filter(Boolean)
    .join('; ');
}
