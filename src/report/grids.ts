import { formatDuration } from '../model/duration.js';
import { CLASSES, OFFENDING_CLASSES, type RunResult } from '../model/result.js';
import { formatCount } from '../model/text.js';

/** A table in any format. Its cells are raw text. */
export interface Grid<Cell = string> {
  head: string[];
  rows: Cell[][];
  /** The columns that are aligned right. */
  figures: number[];
}

export interface Column<Row, Cell = string> {
  head: string;
  cell(row: Row, position: number): Cell;
  /** Words go to the left, and figures to the right. */
  label?: boolean;
  hidden?: boolean;
}

export function gridOf<Row, Cell = string>(allColumns: Column<Row, Cell>[], rows: Row[]): Grid<Cell> {
  const columns = allColumns.filter(({ hidden }) => !hidden);
  return {
    head: columns.map(({ head }) => head),
    rows: rows.map((row, position) => columns.map((column) => column.cell(row, position))),
    figures: columns.flatMap(({ label }, index) => (label ? [] : index)),
  };
}

/** One row for each run. A format gives its own look to the cells that name a run and its verdict. */
export function overviewGrid<Cell>(
  runs: RunResult[],
  look: { name(name: string, position: number): Cell; verdict(verdict: RunResult['verdict']): Cell },
): Grid<Cell | string> {
  const severalApps = new Set(runs.map(({ app }) => app)).size > 1;
  const ifRan = (cell: (run: RunResult) => string) => (run: RunResult) => (run.verdict === 'skipped' ? '' : cell(run));
  const longest = (measure: 'recoveryMs' | 'confirmGapMs') => (run: RunResult) => {
    const times = run.faults.flatMap((fault) => fault[measure] ?? []);
    return times.length > 0 ? formatDuration(Math.max(...times)) : '';
  };
  const offences = ({ counts }: RunResult): string =>
    OFFENDING_CLASSES.flatMap((name) => (counts[name] > 0 ? `${formatCount(counts[name])} ${name}` : [])).join(', ');
  return gridOf<RunResult, Cell | string>(
    [
      {
        head: 'drill',
        label: true,
        cell: ({ scenario, app }, position) => look.name(severalApps ? `${scenario} (${app})` : scenario, position),
      },
      { head: 'verdict', label: true, cell: ({ verdict }) => look.verdict(verdict) },
      { head: 'hit', cell: ifRan(({ faults }) => formatCount(faults.reduce((sum, { hit }) => sum + hit, 0))) },
      { head: 'applied', cell: ifRan(({ counts }) => formatCount(counts.applied)) },
      { head: 'otherwise', label: true, cell: offences },
      { head: 'recovery', cell: longest('recoveryMs') },
      { head: 'no confirms', cell: longest('confirmGapMs'), hidden: runs.every(({ broker }) => broker.nodes < 2) },
    ],
    runs,
  );
}

export function countsGrid({ services, counts, accepted }: RunResult): Grid {
  const cells = (own: RunResult['counts']): string[] =>
    [accepted, ...CLASSES.map((name) => own[name])].map(formatCount);
  const head = ['accepted', ...CLASSES];
  if (!services) return { head, rows: [cells(counts)], figures: [...head.keys()] };
  return {
    head: ['service', ...head],
    rows: Object.entries(services).map(([name, own]) => [name, ...cells(own.counts)]),
    figures: head.map((_, column) => column + 1),
  };
}
