import { existsSync } from 'node:fs';
import { judge } from '../check/judge.js';
import { readHistory } from '../history/reader.js';
import { findManifests, findRuns } from '../history/run-folders.js';
import { readManifest } from '../history/shards.js';
import { UsageError } from '../model/errors.js';
import { type Report, reportOf, type RunResult } from '../model/result.js';
import { joinShards } from './shard-attempts.js';

/**
 * Judges the runs and shards in these folders again, as one result. What cannot be read makes it inconclusive, or is
 * an error if nothing else could be read.
 */
export function storedReport(folders: string[]): Report {
  const unreadable: UsageError[] = [];
  const tolerating = <T>(read: () => T, errors = unreadable): T[] => {
    try {
      return [read()];
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      errors.push(error);
      return [];
    }
  };
  const contents = folders.flatMap((folder) => tolerating(() => contentsOf(folder)));
  const attempts = contents
    .flatMap(({ manifests }) => manifests)
    .flatMap((path) => tolerating(() => ({ ...readManifest(path), path })));
  const joined = joinShards(
    attempts,
    contents.flatMap(({ runs }) => runs),
  );
  const runs = joined.runs.flatMap(({ dir, scenarioFile, superseded }) =>
    tolerating((): RunResult => ({ ...judge(readHistory(dir)), scenarioFile }), superseded ? [] : unreadable)
      // A luckier second try does not undo a proven fail.
      .filter(({ verdict }) => !superseded || verdict === 'fail'),
  );
  if (runs.length + attempts.length === 0)
    throw unreadable[0] ?? new UsageError('no-history', 'Name a folder of runs.');
  const doubts = [...joined.doubts, ...unreadable.map(({ message }) => message.replace(/\.$/, ''))];
  const { trials } = joined;
  // A hunt that found nothing stores no run.
  if (trials && runs.length + doubts.length === 0) return { schemaVersion: 1, verdict: 'pass', runs, trials };
  return { ...reportOf(runs, doubts), trials };
}

function contentsOf(folder: string): { runs: string[]; manifests: string[] } {
  const [runs, manifests] = [findRuns(folder), findManifests(folder)];
  if (runs.length + manifests.length > 0) return { runs, manifests };
  throw new UsageError(
    'no-history',
    existsSync(folder) ? `${folder} holds no run or shard.` : `${folder} does not exist.`,
  );
}
