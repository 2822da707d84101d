import type { VNode } from 'preact';
import type { Report, RunResult } from '../../model/result.js';
import type { RunDetail } from '../../model/run-detail.js';
import { formatCount, plural } from '../../model/text.js';
import { otherRisks } from '../finding-groups.js';
import { fitted } from '../fit.js';
import { overviewGrid } from '../grids.js';
import { coverageSheet, huntFacts, huntGist, isHunt } from '../hunt-wording.js';
import { firstLine, gist, overallGist, runFacts, runsToTell, sharedFacts, worstFirst } from '../wording.js';
import { Coverage } from './hunt-parts.js';
import { pageHtml } from './page.js';
import { Checks, Findings, Mark, Section, shown, Table } from './parts.js';
import { RunView } from './run-view.js';

export const MAX_PAGE_BYTES = 2_000_000;
/** Stories for each run, runs told in full, and rows in the table of runs. */
const CAPS = { stories: 50, told: 100, rows: 1000 };
const OPENED = 3;

/** Gives nothing for a result that has no history. */
export type DetailSource = (run: RunResult, maxStories: number) => RunDetail | undefined;

const anchorOf = (position: number): string => `run-${position + 1}`;

export function reportHtml(report: Report, detailOf: DetailSource): string {
  const { verdict, reasons = [] } = report;
  const runs = worstFirst(report.runs);
  const only = runs.length === 1 ? runs[0] : undefined;
  const tellable = only ? runs : runs.filter((run) => run.verdict !== 'skipped');
  const details = tellable.slice(0, CAPS.told).map((run) => detailOf(run, CAPS.stories));
  const page = {
    verdict,
    subject: report.trials === undefined ? (only?.scenario ?? plural(runs.length, 'run')) : 'hunt',
    gist: overallGist({ ...report, reasons: reasons.slice(0, 1) }),
    facts: only ? runFacts(only) : sharedFacts(runs),
    ...(isHunt(report) && { gist: huntGist(report), facts: huntFacts(report) }),
  };
  const coverage = isHunt(report) && coverageSheet(report);
  return fitted(MAX_PAGE_BYTES, CAPS, (caps) => {
    const told = tellable.slice(0, caps.told);
    const views = told.map((run, position) => (
      <RunView run={run} detail={details[position]} anchor={anchorOf(position)} maxStories={caps.stories} />
    ));
    return pageHtml(page, [
      reasons.length > 0 && <Doubts reasons={reasons} most={caps.rows} />,
      coverage && <Coverage {...coverage} />,
      runs.length > 1 && <Overview runs={runs} told={told} most={caps.rows} />,
      only ? (
        <div class="card">{views}</div>
      ) : (
        told.map((run, position) => <Fold {...{ run, position }} view={views[position]!} />)
      ),
    ]);
  });
}

function Doubts({ reasons, most }: { reasons: string[]; most: number }): VNode {
  const note = reasons.length > most ? `The first ${formatCount(most)} of ${formatCount(reasons.length)}.` : undefined;
  return (
    <div class="card">
      <Section title="Why this result is incomplete" note={note}>
        <Checks checks={reasons.slice(0, most).map((text) => ({ status: 'inconclusive', text }))} />
      </Section>
    </div>
  );
}

function Overview({ runs, told, most }: { runs: RunResult[]; told: RunResult[]; most: number }): VNode {
  const listed = runs.slice(0, most);
  const grid = overviewGrid<string | VNode>(listed, {
    name: (name, position) => (position < told.length ? <a href={`#${anchorOf(position)}`}>{shown(name)}</a> : name),
    verdict: (verdict) => (
      <span class={`verdict ${verdict}`}>
        <Mark status={verdict} /> {verdict}
      </span>
    ),
  });
  const skips = listed
    .filter(({ verdict }) => verdict === 'skipped')
    .map((run) => ({ status: run.verdict, text: `${run.scenario}: ${firstLine(gist(run))}` }));
  const untold = runs.slice(told.length).some(({ verdict }) => verdict !== 'skipped');
  const notes = [
    'Worst first.',
    runs.length > most && `The table lists ${formatCount(most)} of ${formatCount(runs.length)}.`,
    untold &&
      `This page tells the first ${plural(told.length, 'run')} in full. For any other: relcheck report DIR --html FILE`,
  ];
  return (
    <div class="card">
      <Section title="Runs" note={notes.filter(Boolean).join(' ')}>
        <Table {...grid} />
      </Section>
      {skips.length > 0 && (
        <Section title="Skipped">
          <Checks checks={skips} />
        </Section>
      )}
      <Findings {...otherRisks(listed, runsToTell(told))} />
    </div>
  );
}

function Fold({ run, position, view }: { run: RunResult; position: number; view: VNode }): VNode {
  return (
    <details class="card run" id={anchorOf(position)} open={run.verdict !== 'pass' && position < OPENED}>
      <summary>
        <Mark status={run.verdict} /> <h2>{shown(run.scenario)}</h2>{' '}
        <span class="dim">{shown(firstLine(gist(run)))}</span>
      </summary>
      <p class="dim">{shown(runFacts(run))}</p>
      {view}
    </details>
  );
}
