import { clipped, printable } from '../model/text.js';
import type { Grid } from './grids.js';

const LONGEST_TEXT = 1000;
const LONGEST_BLOCK = 4000;

/** All that could begin a block, then all that GitHub's Markdown reads as markup, maths or a link inside a line. */
const MARKUP = /^[-+=]|(?<=^\d+)[.)](?!\S)|[\\`*_[\]<>&|~$#@]|:(?=\S)|(?<=www)\./gi;

export const MARKS = { pass: '✅', fail: '❌', inconclusive: '⚠️', skipped: '➖' };

export function document(blocks: string[]): string {
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

export function text(raw: string): string {
  return clipped(raw, LONGEST_TEXT).trim().replace(MARKUP, '\\$&');
}

export function code(raw: string): string {
  const quote = longerQuote(raw, 1);
  const padding = /^[` ]|[` ]$|^$/.test(raw) ? ' ' : '';
  return `${quote}${padding}${printable(raw)}${padding}${quote}`;
}

export function fenced(raw: string): string {
  const lines = raw.slice(0, LONGEST_BLOCK).split('\n').map(printable);
  const fence = longerQuote(raw.slice(0, LONGEST_BLOCK), 3);
  return [`${fence}text`, ...lines, ...(raw.length > LONGEST_BLOCK ? ['…'] : []), fence].join('\n');
}

export function markedList(items: { status: keyof typeof MARKS; text: string }[]): string {
  return items.map((item) => `- ${MARKS[item.status]} ${text(item.text)}`).join('\n');
}

export function table({ head, rows, figures }: Grid): string {
  const rule = head.map((_, column) => (figures.includes(column) ? '--:' : '---'));
  return [head, rule, ...rows.map((row) => row.map(text))].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** More backticks than any run of them in the text, so that the text cannot end its own quote. */
function longerQuote(raw: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(raw.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}
