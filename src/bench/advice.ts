import {
  type Advice,
  type ConfirmRow,
  type ConfirmSettings,
  describeCase,
  formatSize,
  inFlightLimit,
} from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { formatCount } from '../model/text.js';
import type { BrokerInfo } from '../model/topology.js';
import { pileCap } from './audited-queue.js';
import type { Latencies } from './latencies.js';

const CANDIDATE_TIMEOUTS_MS = [1, 5, 10, 50, 100, 500, 1000, 5000];
const HEADROOM = 10;
const LEAST_TIMEOUT_MS = 100;
/** On 3.13, a classic queue keeps a message of this size in the shared store, which no longer syncs. */
const SHARED_STORE_BYTES = 4096;

export function timeoutAdvice(waits: Latencies): Pick<ConfirmRow, 'timeouts' | 'suggestedTimeoutMs'> {
  if (waits.count === 0) return { timeouts: [], suggestedTimeoutMs: null };
  const needed = Math.max(LEAST_TIMEOUT_MS, HEADROOM * waits.at(100));
  const decade = 10 ** Math.floor(Math.log10(needed));
  return {
    timeouts: CANDIDATE_TIMEOUTS_MS.map((timeoutMs) => ({ timeoutMs, missed: waits.shareAbove(timeoutMs) })),
    suggestedTimeoutMs: decade * [1, 2, 5, 10].find((step) => step * decade >= needed)!,
  };
}

export function adviseOn(broker: BrokerInfo, settings: ConfirmSettings, rows: ConfirmRow[]): Advice[] {
  const advice: Advice[] = [];
  const add = (code: string, message: string | false | undefined): unknown => message && advice.push({ code, message });
  const timeoutMs = Math.max(...rows.map((row) => row.suggestedTimeoutMs ?? 0));
  add(
    'timeout',
    timeoutMs > 0 &&
      `Suggested confirm timeout: ${formatDuration(timeoutMs)}, at least ${HEADROOM} times the slowest confirm of this run. ` +
        'A failover can take longer, so treat a timeout as unknown and send the message again.',
  );
  add('no-fsync', withoutFsync(broker.version, settings, rows));
  add(
    'unsafe',
    rows.some((row) => row.unsafe) &&
      'Mode none is unsafe: the publisher never learns that a message was refused or lost. It is only a baseline.',
  );
  const cap = pileCap(broker.external ?? false);
  for (const row of rows) {
    const { rate } = settings;
    if (rate && row.perSecond < 0.95 * rate) {
      const reached = `reached ${formatCount(row.perSecond)} of ${formatCount(rate)} msg/s`;
      add('rate-not-reached', `${describeCase(row)}: ${reached}, so its latency is mostly the wait to be sent.`);
    }
    const inFlight = inFlightLimit(row) * row.publishers;
    if (inFlight > cap.messages || inFlight * row.size > cap.bytes) {
      const most = `${formatCount(cap.messages)} messages or ${formatSize(cap.bytes)}`;
      add('capped', `${describeCase(row)}: fewer were in flight than asked, as a run piles up at most ${most}.`);
    }
  }
  return advice;
}

function withoutFsync(version: string, { transient }: ConfirmSettings, rows: ConfirmRow[]): string | undefined {
  const classic = rows.filter((row) => row.queueType === 'classic');
  if (classic.length === 0) return undefined;
  if (transient) return 'A classic queue confirms a transient message without fsync, and any restart loses it.';
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const large = major === 3 && minor === 13 && classic.some((row) => row.size >= SHARED_STORE_BYTES);
  if (major < 4 && !large) return undefined;
  return (
    `Classic queues on RabbitMQ ${version} confirm ${large ? 'messages of 4 KiB and more ' : ''}without fsync, ` +
    'so a power cut loses confirmed messages. Quorum queues sync first.'
  );
}
