import { benchChecks, benchGist, type BenchSheet } from './bench-sheet.js';
import { document, MARKS, markedList, table, text } from './markdown-syntax.js';

export function benchMarkdown(sheet: BenchSheet): string {
  return document([
    `## ${MARKS[sheet.verdict]} relcheck ${sheet.command}: ${sheet.verdict}`,
    text(benchGist(sheet)),
    text(sheet.heading),
    table(sheet.figures),
    ...sheet.further.flatMap((grid) => [`**${text(grid.title)}**`, table(grid)]),
    ...sheet.advice.map(({ message }) => text(message)),
    markedList(benchChecks(sheet)),
  ]);
}
