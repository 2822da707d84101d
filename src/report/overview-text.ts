import { formatDuration } from '../model/duration.js';
import { OFFENDING_CLASSES, type RunResult } from '../model/result.js';
import { formatCount, printable } from '../model/text.js';
import { hanging, marked, table } from './terminal.js';
import { describeBroker, gist } from './wording.js';

/** One row for each run, under the reasons for those that were skipped. */
export function overviewText(runs: RunResult[]): string {
  const apps = [...new Set(runs.map(({ app }) => app))];
  const clustered = runs.some(({ broker }) => broker.nodes > 1);
  const rows = runs.map((run) => {
    const longest = (measure: 'recoveryMs' | 'confirmGapMs'): string => {
      const times = run.faults.flatMap((fault) => fault[measure] ?? []);
      return times.length > 0 ? formatDuration(Math.max(...times)) : '';
    };
    const figures = [
      formatCount(run.faults.reduce((sum, { hit }) => sum + hit, 0)),
      formatCount(run.counts.applied),
      OFFENDING_CLASSES.flatMap((name) =>
        run.counts[name] > 0 ? `${formatCount(run.counts[name])} ${name}` : [],
      ).join(', '),
      longest('recoveryMs'),
      ...(clustered ? [longest('confirmGapMs')] : []),
    ];
    const name = printable(apps.length > 1 ? `${run.scenario} (${run.app})` : run.scenario);
    return [
      name,
      marked(run.verdict, run.verdict),
      ...figures.map((figure) => (run.verdict === 'skipped' ? '' : figure)),
    ];
  });
  const head = ['drill', 'verdict', 'hit', 'applied', 'otherwise', 'recovery', ...(clustered ? ['no confirms'] : [])];
  const skips = runs
    .filter(({ verdict }) => verdict === 'skipped')
    .map((run) => hanging(`  ${marked('skipped')} `, printable(`${run.scenario}: ${gist(run)}`), 4));
  const brokers = new Set(runs.filter(({ broker }) => broker.nodes > 0).map(describeBroker));
  const seeds = new Set(runs.map(({ seed }) => `seed ${seed}`));
  const title = [...(apps.length === 1 ? apps : []), ...brokers, ...(seeds.size === 1 ? seeds : [])].join(' · ');
  return [
    ...skips,
    ...(skips.length > 0 ? [''] : []),
    hanging('', printable(title)),
    table(head, rows, [2, 3, 5, 6]),
  ].join('\n');
}
