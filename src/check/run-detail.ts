import type { History } from '../model/history.js';
import { OFFENDING_CLASSES } from '../model/result.js';
import type { RunDetail } from '../model/run-detail.js';
import { type Classes, idsWith } from './classify.js';
import { factsOf } from './facts.js';
import { storiesOf } from './story.js';
import { timelineOf } from './timeline.js';

export function detailOf(history: History, maxStories: number): RunDetail {
  const facts = factsOf(history);
  const { description, startedAt } = history.plan;
  const offenders = offendersIn(facts.classes, maxStories);
  const stories = offenders.length > 0 ? storiesOf(facts, offenders) : [];
  return { description, startedAt, timeline: timelineOf(facts), stories };
}

/** The classes take turns, worst first, so that a thousand duplicates cannot crowd out one stalled message. */
function offendersIn(classes: Classes, most: number): number[] {
  const chosen = new Set<number>();
  const turns = OFFENDING_CLASSES.map((name) => idsWith(classes, name)[Symbol.iterator]());
  while (turns.length > 0 && chosen.size < most) {
    const ids = turns.shift()!;
    const next = ids.next();
    if (next.done) continue;
    chosen.add(next.value);
    turns.push(ids);
  }
  return [...chosen];
}
