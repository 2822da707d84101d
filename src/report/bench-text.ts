import { printable } from '../model/text.js';
import { benchChecks, type BenchSheet } from './bench-sheet.js';
import { gridText, hanging, marked } from './terminal.js';

export function benchText(sheet: BenchSheet): string {
  const sections = [
    [hanging('', printable(sheet.heading)), gridText(sheet.figures)],
    ...sheet.further.map((grid) => [hanging('', grid.title), gridText(grid)]),
    sheet.advice.map(({ message }) => hanging('', printable(message))),
    benchChecks(sheet).map(({ status, text }) => hanging(`${marked(status)} `, printable(text), 2)),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}
