import { pipeline } from 'node:stream/promises';
import { urlOf } from '../amqp/endpoint.js';
import { openBroker } from '../broker/open.js';
import { IDS_LISTED } from '../check/tally.js';
import { brokerFor } from '../drill/options.js';
import { messageOf, UsageError } from '../model/errors.js';
import type { Progress } from '../model/progress.js';
import type { CheckResult, RunResult } from '../model/result.js';
import { plural } from '../model/text.js';
import type { Cleanup } from '../system/cleanup.js';
import { Group } from '../system/group.js';
import { succeeded } from '../system/run-program.js';
import { uniqueName } from '../system/scratch.js';
import { forShell, variablesIn } from '../system/variables.js';
import { chunksOf } from './id-lines.js';
import type { VerifyOptions } from './options.js';
import { idsIn, type Reconciliation } from './reconcile.js';
import type { Subject } from './subject.js';

export interface Repair {
  check: CheckResult;
  given: NonNullable<RunResult['repair']>;
}

/** Refuses before anything is read, so that a cron job does not learn of it on the day of a loss. */
export function checkRepairable({ app, shell, run }: Subject, { url }: VerifyOptions): void {
  if (app.repair === undefined)
    throw new UsageError('bad-file', `${app.name}: repair is missing; --repair needs that command`);
  const supplied = run ? ['AMQP_URL', 'RELCHECK_RUN'] : url?.length ? ['AMQP_URL'] : [];
  const unset = variablesIn(app.repair).find((name) => shell.env[name] === undefined && !supplied.includes(name));
  if (unset) throw new UsageError('bad-file', `${app.name}: repair: \${${unset}} is not set.`);
}

/** Hands the lost and stalled ids to the app's repair command. With none, or with a ledger unread, it runs nothing. */
export async function repair(
  cleanup: Cleanup,
  subject: Subject,
  { classes, ids, readings }: Reconciliation,
  options: VerifyOptions,
  progress: Progress,
): Promise<Repair | undefined> {
  const { app, shell } = subject;
  // An id with a line break in it would be read as two others.
  const wanted = Array.from(idsIn(classes, ['lost', 'stalled']), (id) => ids.text(id)).filter(
    (id) => !/[\r\n]/.test(id),
  );
  if (wanted.length === 0 || readings.some(({ unreadable }) => unreadable.length > 0)) return undefined;
  const env = { ...shell.env, ...(await brokerVariables(cleanup, subject, options, progress)) };
  progress.step(`Repairing ${plural(wanted.length, 'id')}`);
  const group = new Group(cleanup, '/bin/sh', ['-c', forShell(app.repair!, env)], {
    cwd: shell.cwd,
    env,
    stdio: 'pipe',
  });
  // Whether a command that stops reading has done its job is for the ledgers to say.
  pipeline(chunksOf(wanted), group.child.stdin!).catch(() => {});
  const check = await succeeded(group, 'the repair command', app.timeout).then(
    () => ({ status: 'pass', text: `the repair command was given ${plural(wanted.length, 'id')}` }) as const,
    (error: unknown) => ({ status: 'inconclusive', text: messageOf(error) }) as const,
  );
  return { check: { name: 'repair', ...check }, given: { count: wanted.length, ids: wanted.slice(0, IDS_LISTED) } };
}

/**
 * A stored run's broker is gone, so its repair gets a new one, and never the AMQP_URL of the shell. A live app's
 * repair never gets a sandbox, where what it sent would be lost a second time.
 */
async function brokerVariables(
  cleanup: Cleanup,
  { app, run }: Subject,
  options: VerifyOptions,
  progress: Progress,
): Promise<NodeJS.ProcessEnv> {
  const [url] = [options.url ?? []].flat();
  if (!run) return url ? { AMQP_URL: url } : {};
  const workspace = await (await openBroker(cleanup, brokerFor(options, app), progress)).openWorkspace(cleanup);
  const name = uniqueName();
  if (app.objects) workspace.own(app.objects(name));
  if (app.definitions) await workspace.admin?.importDefinitions(app.definitions);
  const AMQP_URL = urlOf(workspace.endpoints[0]!);
  return { AMQP_URL, AMQP_HOST: undefined, AMQP_PORT: undefined, RELCHECK_RUN: name };
}
