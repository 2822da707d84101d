import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Shell } from '../app/process-spec.js';
import { BUILT_IN } from '../drill/options.js';
import { readHistory } from '../history/reader.js';
import { DEFAULT_OUT, findRuns, RUN_PARTS } from '../history/run-folders.js';
import { UsageError } from '../model/errors.js';
import { IdTable } from '../model/id-table.js';
import { type App, DEFAULT_APP_FILE, loadApp } from '../spec/app.js';
import { loadBuiltInApp } from '../spec/built-in-app.js';
import type { VerifyOptions } from './options.js';

/** What is verified: a live app, or what a drill left of one. */
export interface Subject {
  app: App;
  shell: Shell;
  /** The stored run's folder. */
  run?: string;
}

export function findSubject(options: VerifyOptions): Subject {
  const appOfRun = options.run === undefined ? undefined : appOf(options.run);
  const path = options.app ?? appOfRun ?? (existsSync(DEFAULT_APP_FILE) ? DEFAULT_APP_FILE : BUILT_IN);
  // Which folder RELCHECK_DIR is, can be told only once the app is known.
  const loading = {
    purpose: 'verify',
    variables: { RELCHECK_DIR: '' },
    withDefinitions: Boolean(options.url?.length || options.repair),
  } as const;
  const app = path === BUILT_IN ? loadBuiltInApp({}, loading) : loadApp(path, loading);
  for (const place of ['accepted', 'applied']) {
    if (!app.ledgers.some((ledger) => ledger.place === place))
      throw new UsageError('bad-file', `${app.name}: ledgers.${place} is missing; verify needs accepted and applied`);
  }
  const given = path === BUILT_IN ? undefined : process.env.RELCHECK_DIR;
  const needsRun = !given && JSON.stringify(app.ledgers).includes('RELCHECK_DIR');
  const run = options.run ?? (needsRun ? newestRun(path, options.out ?? DEFAULT_OUT) : undefined);
  const env = { ...process.env, ...app.variables, RELCHECK_DIR: run ? resolve(run, RUN_PARTS.app) : given };
  return { app, shell: { cwd: app.folder, env }, run };
}

/** The app of a stored run, as --app would name it. A skipped run has none. */
function appOf(run: string): string | undefined {
  const { plan, ending } = readHistory(run, new IdTable());
  if (ending.reason === 'skipped') return undefined;
  return plan.app.startsWith('built-in pipeline') ? BUILT_IN : plan.app;
}

function newestRun(path: string, out: string): string {
  const isOfApp = (run: string): boolean => {
    try {
      const app = appOf(run);
      return app !== undefined && resolve(app) === resolve(path);
    } catch (error) {
      if (error instanceof UsageError) return false; // It is unfinished or damaged.
      throw error;
    }
  };
  const run = findRuns(out).findLast(isOfApp);
  if (run) return run;
  throw new UsageError(
    'no-history',
    path === BUILT_IN
      ? `There is no run of the built-in pipeline in ${out}. Name your app file with --app, or a run with --run.`
      : `The ledgers of ${path} use RELCHECK_DIR, and there is no run of it in ${out}. Name a run with --run, or set RELCHECK_DIR.`,
  );
}
