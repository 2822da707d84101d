import { call } from './api/call.js';
import * as schemas from './api/options.js';
import type { ConfirmsOptions, DrillOptions, Duration, VerifyOptions } from './api/options.js';
import type { ConfirmsResult } from './model/bench-result.js';
import { UsageError } from './model/errors.js';
import type { Report } from './model/result.js';

export type { ConfirmsOptions, ConfirmsResult, DrillOptions, Duration, Report, VerifyOptions };
export type { ConfirmRow } from './model/bench-result.js';
export type { Finding, MessageClass, RunResult, Story, Verdict } from './model/result.js';
export { CannotRunError, RelcheckError, UsageError } from './model/errors.js';
export { reportText } from './report/text.js';

/**
 * Runs built-in drills by name (or `all`), or scenario files and folders by path. It resolves with any verdict, so
 * assert that the verdict is `pass`: an inconclusive run may count nothing as lost.
 */
export async function runDrill(drills: string | readonly string[], options: DrillOptions = {}): Promise<Report> {
  const names = schemas.checked('drills', schemas.drillNames, drills);
  const { length: paths } = names.filter((name) => /[./]/.test(name));
  if (paths > 0 && paths < names.length)
    throw new UsageError('bad-option', 'drills: give names of built-in drills, or paths, and not both');
  return call([paths > 0 ? 'run' : 'chaos'], names, schemas.checkedOptions(schemas.drillOptions, options));
}

/** Reconciles an app's ledgers, with no faults and no app started. */
export async function verify(options: VerifyOptions = {}): Promise<Report> {
  return call(['verify'], [], schemas.checkedOptions(schemas.verifyOptions, options));
}

/** Measures what each confirm mode costs. */
export async function benchConfirms(options: ConfirmsOptions = {}): Promise<ConfirmsResult> {
  return call(['bench', 'confirms'], [], schemas.checkedOptions(schemas.confirmsOptions, options));
}
