import type { HuntReport, HuntRun } from '../model/hunt-result.js';
import { printable } from '../model/text.js';
import { type CoverageSheet, coverageSheet, huntFacts, huntGist, shrunkScenario } from './hunt-wording.js';
import { bold, dim, gridText, hanging, marked } from './terminal.js';
import { runText } from './text.js';

export function huntText(report: HuntReport): string {
  const { runs, verdict, oneAtATime } = report;
  const coverage = coverageSheet(report);
  return [
    ...runs.flatMap((run) => [runText(run), scenarioText(run)]),
    hanging('', `${bold('hunt')} · ${printable(huntFacts(report))}`),
    oneAtATime && hanging('  ', dim(`Trials did not run side by side: ${printable(oneAtATime)}.`)),
    ...(coverage ? coverageText(coverage) : []),
    hanging(`${bold(marked(verdict, verdict.toUpperCase()))}  `, printable(huntGist(report)), verdict.length + 4),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function scenarioText(run: HuntRun): string {
  const scenario = shrunkScenario(run);
  if (!scenario) return '';
  const lines = scenario.text.split('\n').map((line) => `  ${printable(line)}`);
  return [`${bold(printable(scenario.file))}${scenario.rate}:`, ...lines].join('\n');
}

function coverageText({ grids, note, lists }: CoverageSheet): string[] {
  return [
    ...grids.map(gridText),
    hanging('', note),
    ...lists.map(({ title, checks }) =>
      [bold(title), ...checks.map(({ status, text }) => hanging(`  ${marked(status)} `, printable(text), 4))].join(
        '\n',
      ),
    ),
  ];
}
