import { formatDuration } from '../model/duration.js';
import type { Report, RunResult, Story, StoryStep } from '../model/result.js';
import { formatCount, plural } from '../model/text.js';

function describeBroker({ broker }: RunResult): string {
  return `RabbitMQ ${broker.version}${broker.nodes > 1 ? `, ${broker.nodes} nodes` : ''}${broker.external ? ', external' : ''}`;
}

/** The verdict's grounds, in a line. */
export function gist({ verdict, reasons, accepted, counts }: RunResult): string {
  if (verdict !== 'pass') return reasons.join('; ');
  const kept = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${formatCount(count)} ${name}`);
  return `${formatCount(accepted)} accepted: ${kept.join(', ') || 'nothing to apply'}`;
}

/** One line: a reason's further lines, such as a process's output, are left to its run. */
export function overallGist({ runs, reasons = [], trials }: Report): string {
  const nouns = { fail: 'failed', inconclusive: 'inconclusive', pass: 'passed', skipped: 'skipped' };
  const tallies = Object.entries(nouns).flatMap(([verdict, noun]) => {
    const { length } = runs.filter((run) => run.verdict === verdict);
    return length > 0 ? `${length} ${noun}` : [];
  });
  const ran =
    runs.length === 1
      ? [gist(runs[0]!)]
      : runs.length > 1
        ? [`${plural(runs.length, 'run')}: ${tallies.join(', ')}`]
        : [];
  const tried = trials === undefined ? [] : [`${plural(trials, 'trial')}${runs.length === 0 ? ', none failed' : ''}`];
  return [...tried, ...ran, ...reasons].map(firstLine).join('; ');
}

export function firstLine(text: string): string {
  return text.split('\n', 1)[0]!;
}

/** One run, or of several those that need a look. */
export function runsToTell(runs: RunResult[]): RunResult[] {
  return runs.length === 1 ? runs : runs.filter(({ verdict }) => verdict === 'fail' || verdict === 'inconclusive');
}

export function worstFirst(runs: RunResult[]): RunResult[] {
  const order = ['fail', 'inconclusive', 'pass', 'skipped'];
  return runs.toSorted((a, b) => order.indexOf(a.verdict) - order.indexOf(b.verdict));
}

export function runFacts(run: RunResult): string {
  return [sharedFacts([run]), formatDuration(run.durationMs)].join(' · ');
}

/** The brokers, and the app and the seed where all runs have the same. */
export function sharedFacts(runs: RunResult[]): string {
  const started = runs.filter(({ broker }) => broker.nodes > 0);
  const ifShared = (values: string[]): string[] => (new Set(values).size === 1 ? values.slice(0, 1) : []);
  return [
    ...ifShared(runs.map(({ app }) => app)),
    ...new Set(started.map(describeBroker)),
    ...ifShared(runs.flatMap(({ seed }) => (seed === undefined ? [] : `seed ${seed}`))),
  ].join(' · ');
}

export function runNotes(run: RunResult): [label: string, text: string][] {
  const restarts = Object.entries(run.restarts).map(([process, times]) => `${process} ×${times}`);
  const window = Object.entries(run.windowMs ?? {}).map(([name, ms]) => `${name} ${formatDuration(ms)}`);
  const notes: [string, string][] = [
    ['restarts', restarts.join(', ')],
    ['window', window.length > 0 ? `${window.join(', ')} from accepted to applied` : ''],
    ...run.caveats.map((caveat): [string, string] => ['note', caveat]),
    ['run', run.dir],
    ['scenario', run.scenarioFile ?? ''],
  ];
  return notes.filter(([, text]) => text);
}

export function storyTitle({ id, classes }: Story): string {
  const named = classes
    .filter((one) => one.class !== 'none')
    .map((one) => `${one.class}${one.service && ` in ${one.service}`}`);
  return named.length > 0 ? `${id}: ${named.join(', ')}` : id;
}

export function storyTime(atMs: number): string {
  return `${(atMs / 1000).toFixed(3)}s`;
}

export function storyActors({ from, to }: StoryStep): string {
  return to ? `${from} → ${to}` : from;
}
