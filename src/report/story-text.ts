import type { Story } from '../model/result.js';
import { printable } from '../model/text.js';
import { bold, dim, hanging } from './terminal.js';
import { storyActors, storyTime, storyTitle } from './wording.js';

export function storyText(story: Story): string {
  const actors = story.steps.map((step) => printable(storyActors(step)));
  const width = Math.max(3, ...actors.map(({ length }) => length));
  const line = (time: string, actor: string, text: string): string =>
    hanging(`  ${dim(time.padStart(8))}  ${actor.padEnd(width)}  `, printable(text), 14 + width);
  return [
    bold(printable(storyTitle(story))),
    ...story.steps.map(({ atMs, text }, index) => line(storyTime(atMs), actors[index]!, text)),
    line('', 'end', story.ending),
  ].join('\n');
}
