import type { VNode } from 'preact';
import { CLASSES, OFFENDING_CLASSES, type RunResult, type Story } from '../../model/result.js';
import type { RunDetail } from '../../model/run-detail.js';
import { formatCount } from '../../model/text.js';
import { findingGroups } from '../finding-groups.js';
import { countsGrid } from '../grids.js';
import { runNotes } from '../wording.js';
import { ShrunkScenario } from './hunt-parts.js';
import { Checks, Findings, Section, shown, Table } from './parts.js';
import { Sequence } from './sequence.js';
import { TimelineCharts } from './timeline-charts.js';

const IDS_SHOWN = 20;
const STORIES_LISTED = 5;
const LONGEST_ID = 200;

interface Props {
  run: RunResult;
  detail: RunDetail | undefined;
  anchor: string;
  maxStories: number;
}

export function RunView({ run, detail, anchor, maxStories }: Props): VNode {
  const { causes, risks } = findingGroups(run);
  // The run's own story is the one that its leading finding explains.
  const others = detail?.stories.filter(({ id }) => id !== run.story?.id) ?? [];
  const stories = [...(run.story ? [run.story] : []), ...others].slice(0, maxStories);
  return (
    <>
      {detail?.description && <p class="description">{shown(detail.description)}</p>}
      <Counts run={run} />
      <Findings {...causes} />
      <ShrunkScenario run={run} />
      {detail?.timeline && <TimelineCharts timeline={detail.timeline} group={anchor} />}
      <Section title="Checks">
        <Checks checks={run.checks} />
      </Section>
      {stories.length > 0 && <Stories run={run} stories={stories} />}
      <Findings {...risks} />
      <dl>
        {[...idNotes(run), ...runNotes(run)].map(([label, text]) => (
          <>
            <dt>{label}</dt>
            <dd>{shown(text, IDS_SHOWN * LONGEST_ID)}</dd>
          </>
        ))}
        {detail && <dt>started</dt>}
        {detail && <dd>{shown(detail.startedAt.replace(/T(.*)\.\d+Z/, ' $1 UTC'))}</dd>}
        {run.replay && <dt>replay</dt>}
        {run.replay && (
          <dd>
            <code class="command">{shown(run.replay)}</code>
          </dd>
        )}
      </dl>
    </>
  );
}

function Counts({ run }: { run: RunResult }): VNode {
  const failed = (name: string): boolean => run.checks.some((check) => check.name === name && check.status === 'fail');
  const tiles = [
    { name: 'accepted', count: run.accepted },
    ...CLASSES.map((name) => ({ name, count: run.counts[name] })),
    ...(run.unplaced > 0 ? [{ name: 'unplaced', count: run.unplaced }] : []),
  ];
  return (
    <>
      <div class="tiles">
        {tiles.map(({ name, count }) => (
          <div class={count === 0 ? 'dim' : failed(name) ? 'fail' : undefined}>
            <b>{formatCount(count)}</b> {name}
          </div>
        ))}
      </div>
      {run.services && (
        <Section title="By service" note="Above, each message counts once for each service.">
          <Table {...countsGrid(run)} />
        </Section>
      )}
    </>
  );
}

function Stories({ run, stories }: { run: RunResult; stories: Story[] }): VNode {
  const offences = OFFENDING_CLASSES.reduce((sum, name) => sum + run.counts[name], 0);
  const told = stories.flatMap(({ classes }) =>
    classes.filter((one) => OFFENDING_CLASSES.some((name) => name === one.class)),
  );
  const diagrams = stories.map((story, index) => <Sequence story={story} open={index === 0} />);
  const cap = `This page tells ${formatCount(told.length)} of ${formatCount(offences)}. For any other: relcheck explain ID --run DIR`;
  return (
    <Section title="Messages that were not applied exactly once" note={told.length < offences ? cap : undefined}>
      {diagrams.slice(0, STORIES_LISTED)}
      {diagrams.length > STORIES_LISTED && (
        <details class="more">
          <summary>{diagrams.length - STORIES_LISTED} more</summary>
          {diagrams.slice(STORIES_LISTED)}
        </details>
      )}
    </Section>
  );
}

function idNotes({ ids, counts }: RunResult): [string, string][] {
  return OFFENDING_CLASSES.filter((name) => ids[name].length > 0).map((name) => {
    const listed = ids[name].slice(0, IDS_SHOWN).map((id) => shown(id, LONGEST_ID));
    return [
      name,
      `${listed.join(', ')}${ids[name].length > IDS_SHOWN ? `, … (${formatCount(counts[name])} in all)` : ''}`,
    ];
  });
}
