import { formatDuration } from '../model/duration.js';
import { CLASSES, type Finding, OFFENDING_CLASSES, type Report, type RunResult } from '../model/result.js';
import { formatCount, plural, printable } from '../model/text.js';
import { overviewText } from './overview-text.js';
import { storyText } from './story-text.js';
import { bold, dim, hanging, marked, table } from './terminal.js';
import { describeBroker, overallGist } from './wording.js';

const IDS_SHOWN = 3;

const lines = (text: string): string => text.split('\n').map(printable).join('\n');

/** One run in full. Of several, those that need a look in full, and then one table of them all. */
export function reportText(report: Report): string {
  const { runs, verdict } = report;
  const told =
    runs.length === 1 ? runs : runs.filter((run) => run.verdict === 'fail' || run.verdict === 'inconclusive');
  const ending = hanging(
    `${bold(marked(verdict, verdict.toUpperCase()))}  `,
    lines(overallGist(report).split('\n')[0]!),
    verdict.length + 4,
  );
  return [...told.map(runText), ...(runs.length > 1 ? [otherRisks(runs, told), overviewText(runs)] : []), ending]
    .filter(Boolean)
    .join('\n\n');
}

export function runText(run: RunResult): string {
  const causes = run.findings.filter(({ explains }) => explains > 0);
  const risks = run.findings.filter(({ explains }) => explains === 0);
  const facts = [
    printable(run.app),
    run.broker && describeBroker(run),
    run.seed !== undefined && `seed ${run.seed}`,
    formatDuration(run.durationMs),
  ];
  const restarts = Object.entries(run.restarts)
    .map(([process, times]) => `${process} ×${times}`)
    .join(', ');
  const window =
    run.windowMs &&
    Object.entries(run.windowMs)
      .map(([name, ms]) => `${name} ${formatDuration(ms)}`)
      .join(', ');
  const notes = [
    ['restarts', restarts],
    ['window', window && `${window} from accepted to applied`],
    ...run.caveats.map((caveat) => ['note', caveat]),
    ['run', run.dir],
    ['scenario', run.scenarioFile],
  ].flatMap(([label, text]) => (text ? hanging(`  ${dim(label!.padEnd(9))}`, printable(text), 11) : []));
  // A command is never wrapped, so that it can be copied.
  if (run.verdict !== 'pass' && run.replay) notes.push(`  ${dim('replay'.padEnd(9))}${printable(run.replay)}`);
  return [
    hanging('', `${bold(printable(run.scenario))} · ${facts.filter(Boolean).join(' · ')}`),
    findingsText('Why it failed', causes),
    countsTable(run),
    run.checks
      .map((check) => hanging(`  ${marked(check.status)} `, lines(check.text) + examples(run, check.name), 4))
      .join('\n'),
    run.story && storyText(run.story),
    findingsText(causes.length > 0 ? 'Also seen' : 'Risks seen', risks),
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

function countsTable({ services, counts, accepted }: RunResult): string {
  const figures = (own: RunResult['counts']): string[] =>
    [accepted, ...CLASSES.map((name) => own[name])].map(formatCount);
  const head = ['accepted', ...CLASSES];
  if (!services) return table(head, [figures(counts)], [...head.keys()]);
  const rows = Object.entries(services).map(([name, own]) => [name, ...figures(own.counts)]);
  return table(
    ['service', ...head],
    rows,
    head.map((_, column) => column + 1),
  );
}

function findingsText(title: string, findings: Finding[]): string {
  const entries = findings.map(({ code, message, fix, explains }) => {
    const share = explains > 0 ? dim(` (accounts for ${plural(explains, 'message')})`) : '';
    return [
      `  ${bold(code)}${share}`,
      hanging('    ', printable(message)),
      hanging(`    ${dim('Fix:')} `, fix, 9),
    ].join('\n');
  });
  return entries.length > 0 ? [bold(title), ...entries].join('\n') : '';
}

/** What the runs that are not told in full have found, each thing once. */
function otherRisks(runs: RunResult[], told: RunResult[]): string {
  const key = ({ code, process }: Finding): string => `${code} ${process}`;
  const shown = new Set(told.flatMap(({ findings }) => findings.map(key)));
  const others = runs.flatMap(({ findings }) => findings).filter((finding) => !shown.has(key(finding)));
  return findingsText('Risks seen', [...new Map(others.map((finding) => [key(finding), finding])).values()]);
}
