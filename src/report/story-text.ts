import type { Story } from '../model/result.js';
import { printable } from '../model/text.js';
import { bold, dim, hanging, terminalWidth } from './terminal.js';
import { storyActors, storyTime, storyTitle } from './wording.js';

const NARROWEST_TEXT = 32;

export function storyText(story: Story): string {
  const actors = story.steps.map((step) => printable(storyActors(step)));
  const width = Math.max(3, ...actors.map(({ length }) => length));
  const line = (time: string, actor: string, text: string): string =>
    terminalWidth() - 14 - width >= NARROWEST_TEXT
      ? hanging(`  ${dim(time.padStart(8))}  ${actor.padEnd(width)}  `, printable(text), 14 + width)
      : hanging(`  ${dim(time.padStart(8))}  `, `${actor}: ${printable(text)}`, 12);
  return [
    hanging('', bold(printable(storyTitle(story)))),
    ...story.steps.map(({ atMs, text }, index) => line(storyTime(atMs), actors[index]!, text)),
    line('', 'end', story.ending),
  ].join('\n');
}
