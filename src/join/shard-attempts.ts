import { basename, dirname, join, resolve } from 'node:path';
import type { Manifest } from '../history/shards.js';
import { formatCount, plural } from '../model/text.js';

const MISSING_NAMED = 10;

/** One try at one shard. */
export interface Attempt extends Manifest {
  path: string;
}

export interface StoredRun {
  dir: string;
  scenarioFile?: string;
  /** It is from a try at a shard that has been tried again, and finished. */
  superseded?: boolean;
}

export interface Joined {
  runs: StoredRun[];
  doubts: string[];
  trials?: number;
}

/** Which runs make up the whole, and what is missing from it. `found` is every run folder, oldest first. */
export function joinShards(attempts: Attempt[], found: string[]): Joined {
  const latest = new Map<string, Attempt>();
  for (const attempt of attempts.toSorted(byPreference)) latest.set(shardOf(attempt), attempt);
  const counted = [...latest.values()].toSorted((a, b) => a.index - b.index);
  const isSuperseded = (attempt: Attempt): boolean => {
    const chosen = latest.get(shardOf(attempt))!;
    return chosen !== attempt && chosen.outcome !== undefined;
  };

  const runs = new Map<string, StoredRun>();
  for (const attempt of new Set([...counted, ...attempts])) {
    const beside = (path: string): string => join(dirname(attempt.path), path);
    for (const { folder, scenarioFile } of attempt.outcome?.runs ?? []) {
      const run = { dir: beside(folder), scenarioFile: scenarioFile && beside(scenarioFile) };
      if (!runs.has(resolve(run.dir))) runs.set(resolve(run.dir), { ...run, superseded: isSuperseded(attempt) });
    }
  }
  // A try that stopped lists no runs: its runs are those that were made beside it after it began.
  const stopped = attempts.filter((attempt) => !attempt.outcome && isSuperseded(attempt));
  for (const dir of found.filter((one) => !runs.has(resolve(one)))) {
    const isLeftover = (attempt: Attempt): boolean =>
      resolve(dirname(attempt.path)) === resolve(dirname(dir)) &&
      timeOf(attempt.path) <= timeOf(dir) &&
      timeOf(dir) <= timeOf(latest.get(shardOf(attempt))!.path);
    runs.set(resolve(dir), { dir, superseded: stopped.some(isLeftover) });
  }

  const trials = counted.flatMap(({ outcome }) => outcome?.trials ?? []);
  return {
    runs: [...runs.values()],
    doubts: doubtsAbout(counted),
    trials: trials.length > 0 ? trials.reduce((sum, count) => sum + count) : undefined,
  };
}

function jobOf({ job, count }: Attempt): string {
  return `${job} in ${plural(count, 'part')}`;
}

function shardOf(attempt: Attempt): string {
  return `${attempt.index} of ${jobOf(attempt)}`;
}

function timeOf(path: string): string {
  return basename(path).split('-', 2).join('');
}

/** The last is the newest try that finished, if any did. */
function byPreference(a: Attempt, b: Attempt): number {
  return (
    Number(a.outcome !== undefined) - Number(b.outcome !== undefined) || timeOf(a.path).localeCompare(timeOf(b.path))
  );
}

function doubtsAbout(counted: Attempt[]): string[] {
  const jobs = [...new Set(counted.map(jobOf))];
  const own = counted.flatMap(({ index, count, outcome, path }) =>
    outcome
      ? outcome.doubts.map((doubt) => `shard ${index}/${count}: ${doubt}`)
      : `shard ${index}/${count} did not finish, in ${dirname(path)}`,
  );
  if (jobs.length < 2) return [...missingFrom(counted), ...own];
  const places = jobs.map((job) => `${job} (${dirname(counted.find((one) => jobOf(one) === job)!.path)})`);
  return [`the shards are of ${jobs.length} different jobs: ${places.join(', ')}`, ...own];
}

function missingFrom(counted: Attempt[]): string[] {
  const count = counted[0]?.count ?? 0;
  const missing = count - counted.length;
  if (missing === 0) return [];
  const present = new Set(counted.map(({ index }) => index));
  const named: string[] = [];
  for (let index = 1; named.length < Math.min(missing, MISSING_NAMED); index++)
    if (!present.has(index)) named.push(`${index}/${count}`);
  if (missing === 1) return [`shard ${named[0]} is missing`];
  return [`${formatCount(missing)} shards are missing: ${named.join(', ')}${missing > named.length ? ', …' : ''}`];
}
