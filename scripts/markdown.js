import { readFileSync } from 'node:fs';

export const code = (text) => `\`${text}\``;

export const table = (head, rows) =>
  [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');

/** A page's path, and its text with what lies between each pair of markers replaced. */
export function withSections(path, sections) {
  let page = readFileSync(path, 'utf8');
  for (const [name, text] of Object.entries(sections)) {
    page = page.replace(
      new RegExp(`(<!-- ${name} -->)[^]*(<!-- /${name} -->)`),
      (_, open, close) => `${open}\n${text}\n${close}`,
    );
  }
  return [path, page];
}
