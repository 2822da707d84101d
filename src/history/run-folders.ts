import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CannotRunError, messageOf } from '../model/errors.js';
import { signal } from '../system/processes.js';
import { uniqueName } from '../system/scratch.js';
import { HISTORY_FILE } from './format.js';

export const DEFAULT_OUT = '.relcheck';
export const RUNS_KEPT = 100;
/** A shard may store no run at all. */
const MANIFESTS_KEPT = 1000;

/** Holds the pid that made the folder. Only a folder with this file is ever deleted. */
const MARKER = '.relcheck-run';
const RUN_NAME = /^\d{8}-\d{9}-.*-[0-9a-f]{4}$/;
/** Not hidden, since CI artifacts leave hidden files out. */
const MANIFEST_NAME = /^\d{8}-\d{9}-shard-\d+-of-\d+-[0-9a-f]{4}\.json$/;
/** All that relcheck and the app write in a run's folder. */
export const RUN_PARTS = { history: HISTORY_FILE, logs: 'logs', app: 'app' } as const;

export function prepareOut(out: string): void {
  try {
    // Asked first, since a recursive mkdir reports a read-only disk as ENOENT.
    let nearest = resolve(out);
    while (!existsSync(nearest)) nearest = dirname(nearest);
    accessSync(nearest, constants.W_OK);
    mkdirSync(out, { recursive: true, mode: 0o700 });
    // Only where it would hide nothing of the user's.
    if (readdirSync(out).length === 0) writeFileSync(join(out, '.gitignore'), '*\n');
  } catch (error) {
    throw new CannotRunError(
      'bad-out',
      `Cannot keep runs in ${out}: ${messageOf(error)}. Choose another folder with --out.`,
    );
  }
}

/** Names sort by time. */
export function timedName(label: string): string {
  const time = new Date()
    .toISOString()
    .replace(/\D/g, '')
    .replace(/^\d{8}/, '$&-');
  return `${time}-${label.replace(/[^\w-]+/g, '_').slice(0, 60)}-${uniqueName().slice(0, 4)}`;
}

export function makeRunFolder(out: string, scenario: string): string {
  const folder = join(out, timedName(scenario));
  mkdirSync(folder, { mode: 0o700 });
  writeFileSync(join(folder, MARKER), String(process.pid));
  writeFileSync(join(folder, '.gitignore'), '*\n');
  mkdirSync(join(folder, RUN_PARTS.app));
  return folder;
}

/** Oldest first: the folder itself if it is a run, else the runs in and under it. */
export function findRuns(folder: string): string[] {
  return find(folder).filter((path) => !isManifest(path));
}

export function findManifests(folder: string): string[] {
  return find(folder).filter(isManifest);
}

function isManifest(path: string): boolean {
  return MANIFEST_NAME.test(basename(path));
}

/** A run that has lost its history is found too, so that it cannot pass unseen. */
function find(path: string, depth = 4): string[] {
  if (isManifest(path) || existsSync(join(path, HISTORY_FILE))) return [path];
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [];
  if (RUN_NAME.test(basename(path))) return [path];
  return depth === 0
    ? []
    : readdirSync(path)
        .toSorted()
        .flatMap((name) => find(join(path, name), depth - 1));
}

/** Deletes all but the newest runs and the manifests of their shards, sparing those of a relcheck that is still running. */
export function pruneRuns(out: string, keep = RUNS_KEPT): void {
  // relcheck makes no links, so a link is the user's, and so is what it leads to.
  const names = readdirSync(out, { withFileTypes: true })
    .flatMap((entry) => (entry.isSymbolicLink() ? [] : entry.name))
    .toSorted();
  const runs = names.filter((name) => RUN_NAME.test(name) && existsSync(join(out, name, MARKER)));
  const old = runs.slice(0, Math.max(0, runs.length - keep));
  for (const name of old) {
    try {
      if (!signal(Number(readFileSync(join(out, name, MARKER), 'utf8')) || process.pid, 0)) deleteRun(join(out, name));
    } catch {
      // Another relcheck is deleting it too, or the app left something that we may not delete.
    }
  }
  const oldestLeft = old.length > 0 ? (runs.find((name) => existsSync(join(out, name, MARKER))) ?? '~') : '';
  const manifests = names.filter(isManifest);
  for (const [position, name] of manifests.entries())
    if (name < oldestLeft || position < manifests.length - MANIFESTS_KEPT) rmSync(join(out, name), { force: true });
}

/** A file that someone else put in the folder stays, and the folder with it. */
export function deleteRun(folder: string): void {
  for (const part of [...Object.values(RUN_PARTS), '.gitignore', MARKER])
    rmSync(join(folder, part), { recursive: true, force: true });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
