import { endpointsOf } from '../broker/options.js';
import { formatDuration } from '../model/duration.js';
import { UsageError } from '../model/errors.js';
import { type Progress, SILENT } from '../model/progress.js';
import { type Report, reportOf, worst } from '../model/result.js';
import { shellQuote } from '../model/text.js';
import type { BrokerInfo } from '../model/topology.js';
import { type Cleanup, withCleanup } from '../system/cleanup.js';
import { refuseToOverwrite, writeIds } from './id-lines.js';
import type { VerifyOptions } from './options.js';
import { queueLooker } from './queues.js';
import type { Sources } from './reading.js';
import { reconcile } from './reconcile.js';
import { checkRepairable, repair } from './repair.js';
import { assess } from './result.js';
import { findSubject, type Subject } from './subject.js';

export type { VerifyOptions };

const DEFAULT_GRACE_MS = 10_000;
const MAX_GRACE_MS = 86_400_000;

/** Holds an app's ledgers against each other. It starts nothing and changes nothing, unless asked to repair. */
export async function verify(options: VerifyOptions = {}, progress: Progress = SILENT): Promise<Report> {
  const startedAt = performance.now();
  const { graceMs = DEFAULT_GRACE_MS } = options;
  if (!(graceMs >= 0 && graceMs <= MAX_GRACE_MS)) throw new UsageError('bad-flag', '--grace must be from 0s to 1d.');
  const subject = findSubject(options);
  if (options.idsOut !== undefined) refuseToOverwrite(options.idsOut, subject);
  if (options.repair) checkRepairable(subject, options);

  return withCleanup(async (cleanup) => {
    const { broker, lookAtQueues } = await connect(cleanup, subject, options);
    const sources = { ...subject, lookAtQueues };
    let found = await reconcile(sources, graceMs, progress);
    const repaired = options.repair ? await repair(cleanup, subject, found, options, progress) : undefined;
    if (repaired) found = await reconcile(sources, graceMs, progress);
    if (options.idsOut !== undefined) await writeIds(options.idsOut, found);

    const { checks, caveats, ...counted } = assess(found, subject);
    if (repaired) checks.unshift(repaired.check);
    if (broker.external && !lookAtQueues && !subject.run)
      caveats.push('No queue is named, by --queue, deadLetterQueues or broker.definitions, so no depth was read.');
    const verdict = worst(checks.map(({ status }) => status));
    return reportOf([
      {
        scenario: 'verify',
        app: subject.app.name,
        verdict,
        reasons: checks.filter(({ status }) => status === verdict && status !== 'pass').map(({ text }) => text),
        dir: subject.run ?? '',
        broker,
        ...counted,
        faults: [],
        findings: [],
        checks,
        caveats,
        restarts: {},
        durationMs: Math.round(performance.now() - startedAt),
        replay: replayCommand({ ...options, run: subject.run }),
        repair: repaired?.given,
      },
    ]);
  });
}

async function connect(
  cleanup: Cleanup,
  { app }: Subject,
  { url, tls, queues = [] }: VerifyOptions,
): Promise<{ broker: BrokerInfo } & Pick<Sources, 'lookAtQueues'>> {
  const endpoints = endpointsOf({ url, tls });
  if (endpoints.length === 0) {
    if (queues.length > 0) throw new UsageError('bad-flag', '--queue needs the broker: give --url, or RELCHECK_URL.');
    return { broker: { version: 'none', nodes: 0 } };
  }
  const { ExternalBroker } = await import('../broker/external.js');
  const broker = await ExternalBroker.connect(cleanup, endpoints, {});
  return { broker: broker.info, lookAtQueues: queueLooker(await broker.openWorkspace(cleanup), app, queues) };
}

/** It holds no URL, as that may hold a password, and it does not repair. */
function replayCommand({ app, run, graceMs, queues = [], url }: VerifyOptions): string {
  const flags = [
    ['--app', app],
    ['--run', run],
    ['--grace', graceMs === undefined ? undefined : formatDuration(graceMs)],
    ...queues.map((queue) => ['--queue', queue]),
  ];
  const words = flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, shellQuote(value)]));
  return ['relcheck verify', ...words, ...(url?.length ? ['--url "$RELCHECK_URL"'] : [])].join(' ');
}
