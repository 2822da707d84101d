import type { RunResult } from '../model/result.js';
import { printable } from '../model/text.js';
import { overviewGrid } from './grids.js';
import { hanging, marked, table } from './terminal.js';
import { gist, sharedFacts } from './wording.js';

/** One row for each run, under the reasons for those that were skipped. */
export function overviewText(runs: RunResult[]): string {
  const { head, rows, figures } = overviewGrid(runs, { name: printable, verdict: (one) => marked(one, one) });
  const skips = runs
    .filter(({ verdict }) => verdict === 'skipped')
    .map((run) => hanging(`  ${marked('skipped')} `, printable(`${run.scenario}: ${gist(run)}`), 4));
  return [
    ...skips,
    ...(skips.length > 0 ? [''] : []),
    hanging('', printable(sharedFacts(runs))),
    table(head, rows, figures),
  ].join('\n');
}
