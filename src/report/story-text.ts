import type { Story } from '../model/result.js';
import { printable } from '../model/text.js';
import { bold, dim, hanging } from './terminal.js';

export function storyTitle({ id, classes }: Story): string {
  const named = classes
    .filter((one) => one.class !== 'none')
    .map((one) => `${one.class}${one.service && ` in ${one.service}`}`);
  return named.length > 0 ? `${id}: ${named.join(', ')}` : id;
}

export function storyText(story: Story): string {
  const actors = story.steps.map(({ from, to }) => printable(to ? `${from} → ${to}` : from));
  const width = Math.max(3, ...actors.map(({ length }) => length));
  const line = (time: string, actor: string, text: string): string =>
    hanging(`  ${dim(time.padStart(8))}  ${actor.padEnd(width)}  `, printable(text), 14 + width);
  return [
    bold(printable(storyTitle(story))),
    ...story.steps.map(({ atMs, text }, index) => line(`${(atMs / 1000).toFixed(3)}s`, actors[index]!, text)),
    line('', 'end', story.ending),
  ].join('\n');
}
