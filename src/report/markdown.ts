import type { HuntReport } from '../model/hunt-result.js';
import { OFFENDING_CLASSES, type Report, type RunResult, type Story } from '../model/result.js';
import { clipped, formatCount, plural } from '../model/text.js';
import { type FindingGroup, findingGroups, otherRisks } from './finding-groups.js';
import { fitted } from './fit.js';
import { countsGrid, overviewGrid } from './grids.js';
import { coverageSheet, huntFacts, huntGist, isHunt, shrunkScenario } from './hunt-wording.js';
import { code, document, fenced, MARKS, markedList, table, text } from './markdown-syntax.js';
import * as wording from './wording.js';

/** GitHub drops a step's summary that is over 1 MiB. */
export const MAX_MARKDOWN_BYTES = 1_000_000;
const CAPS = { told: 20, rows: 500 };
const IDS_SHOWN = 5;

export function reportMarkdown(report: Report): string {
  const { verdict } = report;
  const runs = wording.worstFirst(report.runs);
  const worthTelling = wording.runsToTell(runs);
  return fitted(MAX_MARKDOWN_BYTES, CAPS, (caps) => {
    const told = worthTelling.slice(0, caps.told);
    const untold = worthTelling.length - told.length;
    return document([
      `## ${MARKS[verdict]} relcheck: ${verdict}`,
      ...(isHunt(report) ? huntBlocks(report) : [text(wording.overallGist(report))]),
      ...(runs.length > 1 ? overview(runs, caps.rows) : []),
      ...told.flatMap(runBlocks),
      untold > 0 ? `${plural(untold, 'more run')} did not pass, and this summary has no room for more.` : '',
      ...findingBlocks(otherRisks(runs.slice(0, caps.rows), told)),
    ]);
  });
}

function huntBlocks(report: HuntReport): string[] {
  const { grids = [], note = '', lists = [] } = coverageSheet(report) ?? {};
  return [
    text(huntGist(report)),
    text(huntFacts(report)),
    ...grids.map(table),
    note,
    ...lists.flatMap(({ title, checks }) => [`**${title}**`, markedList(checks)]),
  ];
}

function overview(runs: RunResult[], most: number): string[] {
  const listed = runs.slice(0, most);
  const skips = listed.filter(({ verdict }) => verdict === 'skipped');
  return [
    text(wording.sharedFacts(runs)),
    table(overviewGrid(listed, { name: (name) => name, verdict: (verdict) => `${MARKS[verdict]} ${verdict}` })),
    runs.length > most ? `The table lists the worst ${formatCount(most)} of ${plural(runs.length, 'run')}.` : '',
    markedList(skips.map((run) => ({ status: 'skipped', text: `${run.scenario}: ${wording.gist(run)}` }))),
  ];
}

function runBlocks(run: RunResult): string[] {
  const { causes, risks } = findingGroups(run);
  const scenario = shrunkScenario(run);
  return [
    `### ${MARKS[run.verdict]} ${text(run.scenario)}`,
    text(wording.runFacts(run)),
    ...findingBlocks(causes),
    ...(scenario ? [`${code(scenario.file)}${scenario.rate}:`, fenced(scenario.text)] : []),
    table(countsGrid(run)),
    checksList(run),
    ...(run.story ? storyBlocks(run.story) : []),
    ...findingBlocks(risks),
    wording
      .runNotes(run)
      .map(([label, note]) => `- **${label}** ${text(note)}`)
      .join('\n'),
    run.verdict !== 'pass' && run.replay ? `Replay:\n\n${fenced(run.replay)}` : '',
  ];
}

function checksList({ checks, ids }: RunResult): string {
  const items = checks.map((check) => {
    const [first = '', ...output] = check.text.split('\n');
    const own = ids[OFFENDING_CLASSES.find((name) => name === check.name)!] ?? [];
    const examples = own.slice(0, IDS_SHOWN).map((id) => code(clipped(id, 200)));
    if (own.length > IDS_SHOWN) examples.push('…');
    const line = `- ${MARKS[check.status]} ${text(first)}${own.length > 0 ? `: ${examples.join(', ')}` : ''}`;
    return output.length > 0 ? `${line}\n${fenced(output.join('\n')).replace(/^/gm, '  ')}` : line;
  });
  return items.join('\n');
}

function findingBlocks({ title, findings }: FindingGroup): string[] {
  const items = findings.map(({ code: name, message, fix, explains }) => {
    const share = explains > 0 ? ` (accounts for ${plural(explains, 'message')})` : '';
    return `- ${code(name)}${share}: ${text(message)} **Fix:** ${text(fix)}`;
  });
  return items.length > 0 ? [`**${title}**`, items.join('\n')] : [];
}

function storyBlocks(story: Story): string[] {
  const steps = story.steps.map((step) => [wording.storyTime(step.atMs), wording.storyActors(step), step.text]);
  const rows = [...steps, ['', 'end', story.ending]];
  return [
    `**Story** of ${text(wording.storyTitle(story))}`,
    table({ head: ['time', 'who', 'what'], rows, figures: [0] }),
  ];
}
