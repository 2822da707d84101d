import { OFFENDING_CLASSES, type Report, type RunResult } from '../model/result.js';
import { plural, printable } from '../model/text.js';
import { type FindingGroup, findingGroups, otherRisks } from './finding-groups.js';
import { countsGrid } from './grids.js';
import { overviewText } from './overview-text.js';
import { storyText } from './story-text.js';
import { bold, dim, hanging, gridText, marked } from './terminal.js';
import { overallGist, runFacts, runNotes, runsToTell } from './wording.js';

const IDS_SHOWN = 3;

const lines = (text: string): string => text.split('\n').map(printable).join('\n');

/** One run in full. Of several, those that need a look in full, and then one table of them all. */
export function reportText(report: Report): string {
  const { runs, verdict } = report;
  const told = runsToTell(runs);
  const ending = hanging(
    `${bold(marked(verdict, verdict.toUpperCase()))}  `,
    printable(overallGist(report)),
    verdict.length + 4,
  );
  return [
    ...told.map(runText),
    ...(runs.length > 1 ? [findingsText(otherRisks(runs, told)), overviewText(runs)] : []),
    ending,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function runText(run: RunResult): string {
  const { causes, risks } = findingGroups(run);
  const notes = runNotes(run).map(([label, text]) => hanging(`  ${dim(label.padEnd(9))}`, printable(text), 11));
  // A command is never wrapped, so that it can be copied.
  if (run.verdict !== 'pass' && run.replay) notes.push(`  ${dim('replay'.padEnd(9))}${printable(run.replay)}`);
  return [
    hanging('', `${bold(printable(run.scenario))} · ${printable(runFacts(run))}`),
    findingsText(causes),
    gridText(countsGrid(run)),
    run.checks
      .map((check) => hanging(`  ${marked(check.status)} `, lines(check.text) + examples(run, check.name), 4))
      .join('\n'),
    run.story && storyText(run.story),
    findingsText(risks),
    notes.join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function examples({ ids }: RunResult, checkName: string): string {
  const name = OFFENDING_CLASSES.find((known) => known === checkName);
  if (!name || ids[name].length === 0) return '';
  return `: ${ids[name].slice(0, IDS_SHOWN).map(printable).join(', ')}${ids[name].length > IDS_SHOWN ? ', …' : ''}`;
}

function findingsText({ title, findings }: FindingGroup): string {
  const entries = findings.map(({ code, message, fix, explains }) => {
    const share = explains > 0 ? dim(` (accounts for ${plural(explains, 'message')})`) : '';
    return [
      `  ${bold(code)}${share}`,
      hanging('    ', printable(message)),
      hanging(`    ${dim('Fix:')} `, printable(fix), 9),
    ].join('\n');
  });
  return entries.length > 0 ? [bold(title), ...entries].join('\n') : '';
}
