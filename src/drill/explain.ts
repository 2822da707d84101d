import { factsOf } from '../check/facts.js';
import { storiesOf } from '../check/story.js';
import { readHistory } from '../history/reader.js';
import { findRuns } from '../history/run-folders.js';
import { UsageError } from '../model/errors.js';
import { NO_ID } from '../model/id-table.js';
import type { Story } from '../model/result.js';
import { plural } from '../model/text.js';

export interface Explanation extends Story {
  scenario: string;
  app: string;
  dir: string;
}

/** One message's story, from the newest run in `folder` that knows the id. */
export function explain(id: string, folder: string): Explanation {
  const runs = findRuns(folder);
  const unreadable: unknown[] = [];
  for (const dir of runs.toReversed()) {
    try {
      const history = readHistory(dir);
      const number = history.ids.find(id.trim());
      if (number !== NO_ID)
        return {
          scenario: history.plan.scenario,
          app: history.plan.app,
          dir,
          ...storiesOf(factsOf(history), [number])[0]!,
        };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      unreadable.push(error);
    }
  }
  if (runs.length === 0)
    throw new UsageError('no-history', `There is no run in ${folder}. Name the folder with --out or --run.`);
  if (unreadable.length === runs.length) throw unreadable[0];
  throw new UsageError(
    'unknown-id',
    `The id "${id}" is not in the ${plural(runs.length - unreadable.length, 'run')} in ${folder}.`,
  );
}
