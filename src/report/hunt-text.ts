import { formatDuration } from '../model/duration.js';
import {
  type Coverage,
  type HuntReport,
  type HuntRun,
  type Stage,
  STAGES,
  type Untested,
} from '../model/hunt-result.js';
import { formatCount, plural, printable } from '../model/text.js';
import { bold, dim, hanging, marked, table } from './terminal.js';
import { runText } from './text.js';
import { gist } from './wording.js';

const STAGE_NAMES: Record<Stage, string> = {
  steps: 'each fault at each step',
  sweep: 'kills swept over delays',
  variations: 'longer, later and dearer faults',
  combinations: 'random combinations',
};
const UNDECIDED_SHOWN = 10;

export function huntText(report: HuntReport): string {
  const { runs, verdict, coverage, trials, durationMs, jobs, oneAtATime } = report;
  const facts = [
    printable(report.app),
    `seed ${report.seed}`,
    `${plural(trials, 'trial')} in ${formatDuration(durationMs)}`,
    `${jobs} at a time`,
  ];
  return [
    ...runs.flatMap((run) => [runText(run), scenarioText(run)]),
    hanging('', `${bold('hunt')} · ${facts.join(' · ')}`),
    oneAtATime && hanging('  ', dim(`Trials did not run side by side: ${printable(oneAtATime)}.`)),
    // After a failure, what else was tried is beside the point.
    ...(coverage && runs.length === 0 ? coverageText(coverage) : []),
    hanging(`${bold(marked(verdict, verdict.toUpperCase()))}  `, printable(ending(report)), verdict.length + 4),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function scenarioText({ scenarioFile, scenarioText: text, reproduced, verdict }: HuntRun): string {
  if (verdict !== 'fail' || !text) return '';
  const rate = reproduced ? `, which failed in ${reproduced.failed} of ${plural(reproduced.replays, 'replay')}` : '';
  const lines = text.trimEnd().split('\n');
  return [`${bold(printable(scenarioFile!))}${rate}:`, ...lines.map((line) => `  ${printable(line)}`)].join('\n');
}

function coverageText({ stages, faults, missed, notApplicable, undecided }: Coverage): string[] {
  const row = (name: string, { covered, notReached }: Coverage['stages'][Stage]): string[] => [
    name,
    formatCount(covered),
    notReached ? formatCount(notReached) : '',
  ];
  const grid = (title: string, rows: string[][]): string => table([title, 'covered', 'not reached'], rows, [1, 2]);
  const list = (title: string, status: 'skipped' | 'inconclusive', items: Untested[]): string =>
    items.length === 0
      ? ''
      : [
          bold(title),
          ...items.map(({ what, why }) => hanging(`  ${marked(status)} `, printable(`${what}: ${why}`), 4)),
        ].join('\n');
  return [
    grid(
      'stage',
      STAGES.map((stage) => row(STAGE_NAMES[stage], stages[stage])),
    ),
    faults.length > 0
      ? grid(
          'fault',
          faults.map((one) => row(one.fault, one)),
        )
      : '',
    missed > 0 ? `Not counted: ${plural(missed, 'trial')} in which a fault hit nothing.` : '',
    list('Does not apply', 'skipped', notApplicable),
    list('Undecided', 'inconclusive', undecided.slice(0, UNDECIDED_SHOWN)),
  ];
}

function ending({ runs, reasons = [], coverage, verdict }: HuntReport): string {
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
