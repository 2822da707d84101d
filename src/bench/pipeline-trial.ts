import { setTimeout as sleep } from 'node:timers/promises';
import { urlOf } from '../amqp/endpoint.js';
import type { Shell } from '../app/process-spec.js';
import type { Broker, Workspace } from '../broker/broker.js';
import type { Length } from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { CannotRunError } from '../model/errors.js';
import type { PipelineCase } from '../model/pipeline-result.js';
import { type Progress, SILENT } from '../model/progress.js';
import type { Tally } from '../model/result.js';
import { formatCount } from '../model/text.js';
import { namesFor } from '../pipeline/topology.js';
import type { App } from '../spec/app.js';
import { loadBuiltInApp, type PipelineOptions } from '../spec/built-in-app.js';
import { withCleanup } from '../system/cleanup.js';
import { reservePort } from '../system/ports.js';
import { scratchFolder, uniqueName } from '../system/scratch.js';
import { until } from '../system/wait.js';
import { queueLooker } from '../verify/queues.js';
import { reconcile } from '../verify/reconcile.js';
import { assess } from '../verify/result.js';
import type { Latencies } from './latencies.js';
import { PipelineBooks } from './pipeline-books.js';
import { Crew } from './pipeline-crew.js';
import { PipelineQueues } from './pipeline-queues.js';

export interface PipelineSubject {
  one: PipelineCase;
  length: Length;
  /** Takes the window of each measured order. */
  windows: Latencies;
  redisServer?: string;
}

export interface PipelineFigures {
  perSecond: number;
  accepted: number;
  counts: Tally['counts'];
}

const LOOK_EVERY_MS = 100;
const START_MS = 60_000;
const PATIENCE_MS = 10_000;
/** For the broker to take back what a killed consumer held. */
const GRACE_MS = 1000;

export function pipelineSettings({ mode, consumers, ...rest }: PipelineCase, length: Length): PipelineOptions {
  return { ...rest, confirmMode: mode, bench: { ...length, consumers } };
}

/** One run of one row. The pipeline talks straight to the broker: no fault is injected, so it needs no proxy. */
export function pipelineTrial(broker: Broker, subject: PipelineSubject, progress: Progress): Promise<PipelineFigures> {
  return withCleanup(async (cleanup) => {
    const { one, length, windows, redisServer } = subject;
    const settings = pipelineSettings(one, length);
    const app = loadBuiltInApp(settings, { purpose: 'drill' }, one.dedup === 'redis' ? redisServer : undefined);
    const workspace = await broker.openWorkspace(cleanup);
    const [dir, name] = [scratchFolder(cleanup), uniqueName()];
    const queues = await PipelineQueues.declare(cleanup, workspace, name, one.queueType);
    const env = {
      ...process.env,
      ...app.variables,
      AMQP_URL: urlOf(workspace.endpoints[0]!),
      PIPELINE_TLS: JSON.stringify(workspace.endpoints[0]!.tls),
      RELCHECK_DIR: dir,
      RELCHECK_PORT: String(await reservePort(cleanup)),
      RELCHECK_RUN: name,
    };
    const shell = { cwd: app.folder, env };
    const books = new PipelineBooks(cleanup, dir);
    const stall = await withCleanup((running) => run(new Crew(running, app, shell), queues, books, one, progress));
    // The broker drops a connection's consumers and takes back their messages in one step.
    await until(START_MS, async () => (await queues.consumers()) === 0);
    return { ...(await audit({ app, shell, run: dir }, workspace, name, stall)), perSecond: books.measure(windows) };
  });
}

/** Runs the load to its end. If the orders stop moving before that, it says so. */
async function run(
  crew: Crew,
  queues: PipelineQueues,
  books: PipelineBooks,
  { consumers, dedup, pollMs }: PipelineCase,
  progress: Progress,
): Promise<string | undefined> {
  const subscribed = async (count: number): Promise<void> => {
    if (await until(START_MS, async () => crew.check() && (await queues.consumers()) >= count, 20)) return;
    throw new CannotRunError('app-not-ready', crew.withLastLines('The consumers did not subscribe.'));
  };
  if (dedup === 'redis') crew.start('redis');
  // The first goes alone: SQLite does not wait for a lock while it switches a new file to WAL.
  crew.start('points');
  await subscribed(1);
  for (let more = 1; more < consumers; more++) crew.start('points');
  await subscribed(consumers);
  crew.start('shop');

  const patienceMs = PATIENCE_MS + pollMs;
  for (let settled = 0, idleMs = 0; idleMs < patienceMs; idleMs += LOOK_EVERY_MS) {
    await sleep(LOOK_EVERY_MS);
    crew.check();
    queues.checkBroker();
    const before = settled;
    settled = books.settled();
    if (crew.isLoadOver && settled >= books.placed()) return undefined;
    if (settled > before) idleMs = 0;
    progress.detail(`${formatCount(settled)} orders`);
  }
  return crew.withLastLines(`No order was applied for ${formatDuration(patienceMs)}. Does a policy limit the queues?`);
}

/** An order that is merely stuck says nothing of loss, and its row nothing of speed. */
async function audit(
  subject: { app: App; shell: Shell; run: string },
  workspace: Workspace,
  name: string,
  stall: string | undefined,
): Promise<Omit<PipelineFigures, 'perSecond'>> {
  const { work, dead } = namesFor(name);
  const lookAtQueues = queueLooker(workspace, subject.app, [work, dead]);
  const { accepted, counts, checks } = assess(await reconcile({ ...subject, lookAtQueues }, GRACE_MS, SILENT), subject);
  const doubt = stall ?? checks.find(({ status }) => status !== 'pass')?.text;
  const isProven = checks.some((check) => check.status === 'fail' && check.name !== 'stalled');
  if (doubt === undefined || isProven) return { accepted, counts };
  throw new CannotRunError('pipeline-stalled', doubt);
}
