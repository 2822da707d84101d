import chalk from 'chalk';
import Table from 'cli-table3';
import wrapAnsi from 'wrap-ansi';
import type { RunResult } from '../model/result.js';
import { printable } from '../model/text.js';
import type { Grid } from './grids.js';

const GLUE = '\u00a0';

type Status = RunResult['verdict'];

// chalk looks at the terminal and at FORCE_COLOR, but not at this.
if (process.env.NO_COLOR) chalk.level = 0;

const LOOKS: Record<Status, { mark: string; paint: (text: string) => string }> = {
  pass: { mark: '✓', paint: chalk.green },
  fail: { mark: '✗', paint: chalk.red },
  inconclusive: { mark: '?', paint: chalk.yellow },
  skipped: { mark: '-', paint: chalk.dim },
};

export const { bold, dim } = chalk;

export function marked(status: Status, text = ''): string {
  return LOOKS[status].paint(`${LOOKS[status].mark} ${text}`.trim());
}

/** In a log there is no width, and a line that is whole can be searched for. */
export function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Number(process.env.COLUMNS) || Infinity;
}

/** `lead` opens the first line, and the others are indented to line up with it. */
export function hanging(lead: string, text: string, indent = lead.length): string {
  const room = Math.max(20, terminalWidth() - indent);
  const lines = text.split('\n').flatMap((line) => wrapped(line, room));
  return lead + lines.join(`\n${' '.repeat(indent)}`);
}

/** A line that is indented stays so. */
function wrapped(line: string, room: number): string[] {
  if (room === Infinity) return [line];
  const margin = /^ {0,10}/.exec(line)![0];
  return wrapAnsi(line, room - margin.length, { hard: true })
    .split('\n')
    .map((part) => margin + part);
}

export function gridText({ head, rows, figures }: Grid): string {
  return table(
    head,
    rows.map((row) => row.map(printable)),
    figures,
  );
}

/** On a terminal that is too narrow for it, each row becomes a line of its own. */
export function table(head: string[], rows: string[][], rightAligned: number[] = []): string {
  const grid = new Table({
    head: head.map((title) => bold(title)),
    colAligns: head.map((_, column) => (rightAligned.includes(column) ? 'right' : 'left')),
    style: { head: [], border: [], compact: true },
  });
  grid.push(...rows);
  if (grid.width <= terminalWidth()) return grid.toString();
  // A line does not break between a title and its cell.
  const labelled = (row: string[]): string =>
    row
      .flatMap((cell, column) => (cell === '' ? [] : `${dim(head[column]!)} ${cell}`.replaceAll(' ', GLUE)))
      .join(`${GLUE}· `);
  return rows.map((row) => hanging('', labelled(row), 2).replaceAll(GLUE, ' ')).join('\n');
}
