import type { VNode } from 'preact';
import type { Story, StoryStep } from '../../model/result.js';
import { storyActors, storyTime, storyTitle } from '../wording.js';
import { shown } from './parts.js';

const BROKER = 'broker';
const LONGEST_STEP = 300;
/** These have no lifeline: what they do spans the diagram. */
const SPANNING: Record<string, string> = { fault: 'strike', ledger: 'aside', '…': 'aside' };

/** A grid and no drawing, so that long text wraps, and can be searched and copied. */
export function Sequence({ story, open }: { story: Story; open: boolean }): VNode {
  const actors = actorsOf(story.steps);
  return (
    <details class="story" open={open}>
      <summary>
        <code>{shown(storyTitle({ ...story, id: shown(story.id, LONGEST_STEP) }))}</code>{' '}
        <span class="dim">{shown(story.ending, LONGEST_STEP)}</span>
      </summary>
      <div class="scroll">
        <div class="sequence" style={`--actors:${actors.length}`}>
          <div class="actors">
            {actors.map((actor) => (
              <b>{shown(actor, LONGEST_STEP)}</b>
            ))}
          </div>
          <ol>
            {story.steps.map((step) => (
              <li>
                <time>{storyTime(step.atMs)}</time>
                <Step step={step} actors={actors} />
              </li>
            ))}
            <li>
              <time>end</time>
              <p class="ending">{shown(story.ending)}</p>
            </li>
          </ol>
        </div>
      </div>
    </details>
  );
}

function spanningLook({ from, to }: StoryStep): string | undefined {
  return to === undefined && Object.hasOwn(SPANNING, from) ? SPANNING[from] : undefined;
}

/** The first to act stands left of the broker, and the others right of it. */
function actorsOf(steps: StoryStep[]): string[] {
  const clients = new Set(steps.flatMap((step) => (spanningLook(step) ? [] : [step.from, step.to ?? BROKER])));
  clients.delete(BROKER);
  return [...clients].toSpliced(1, 0, BROKER);
}

/** Each actor has two columns with its lifeline between them, after the column of times. */
function Step({ step, actors }: { step: StoryStep; actors: string[] }): VNode {
  const text = shown(step.text, LONGEST_STEP);
  const spanning = spanningLook(step);
  if (spanning) return <p class={spanning}>{text}</p>;
  const [from, to] = [step.from, step.to ?? step.from].map((actor) => 2 * actors.indexOf(actor) + 3) as [
    number,
    number,
  ];
  const [look, columns] =
    from === to
      ? ['own', `${from - 1}/${from + 1}`]
      : from < to
        ? ['right', `${from}/${to}`]
        : ['left', `${to}/${from}`];
  return (
    <p class={look} style={`grid-column:${columns}`} title={shown(storyActors(step), LONGEST_STEP)}>
      {text}
    </p>
  );
}
