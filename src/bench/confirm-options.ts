import type { BrokerOptions } from '../broker/options.js';
import {
  BENCH_MODES,
  BENCH_QUEUE_TYPES,
  type ConfirmCase,
  type ConfirmSettings,
  inFlightLimit,
} from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { formatCount } from '../model/text.js';
import type { GateOptions } from './gates.js';
import { expectChoices, expectCounts, expectTime, lengthOf, refuse } from './limits.js';
import { combinations, refuseTooMany } from './sweep.js';

/** Each list is swept. */
export interface ConfirmsOptions extends BrokerOptions, GateOptions, Partial<ConfirmSettings> {
  modes?: ConfirmCase['mode'][];
  queueTypes?: ConfirmCase['queueType'][];
  sizes?: number[];
  batchSizes?: number[];
  windows?: number[];
  publishers?: number[];
}

const MAX_IN_FLIGHT = 100_000;

export function planConfirms(options: ConfirmsOptions): { settings: ConfirmSettings; cases: ConfirmCase[] } {
  const settings = settingsOf(options);
  const cases = casesOf(options);
  const inFlight = Math.max(...cases.map((one) => inFlightLimit(one) * one.publishers));
  // Callbacks that run back to back would hold up the confirms behind them until those time out.
  if (settings.callbackCostMs * inFlight > settings.confirmTimeoutMs / 2) {
    refuse(
      `--callback-cost for ${formatCount(inFlight)} messages in flight is ${formatDuration(settings.callbackCostMs * inFlight)}, ` +
        'over half of --confirm-timeout. Lower the cost, --window or --batch-size, or raise the timeout.',
    );
  }
  return { settings, cases };
}

function settingsOf(options: ConfirmsOptions): ConfirmSettings {
  const { transient = false, confirmTimeoutMs = 30_000, nackRate = 0, callbackCostMs = 0, latencyMs = 0 } = options;
  expectTime('callback-cost', callbackCostMs, 0, 1000);
  expectTime('latency', latencyMs, 0, 1000);
  expectTime('confirm-timeout', confirmTimeoutMs, 100, 600_000);
  if (!(nackRate >= 0 && nackRate <= 1)) refuse('--nack-rate must be from 0% to 100%.');
  return { ...lengthOf(options, 3000), transient, nackRate, callbackCostMs, latencyMs, confirmTimeoutMs };
}

function casesOf(options: ConfirmsOptions): ConfirmCase[] {
  const { modes = ['single', 'batch', 'async'], queueTypes = ['quorum'] } = options;
  const { sizes = [256], batchSizes = [100], windows = [1000], publishers = [1] } = options;
  expectChoices('mode', modes, BENCH_MODES);
  expectChoices('queue-type', queueTypes, BENCH_QUEUE_TYPES);
  expectCounts('size', sizes, 0, 128 << 20);
  expectCounts('batch-size', batchSizes, 1, MAX_IN_FLIGHT);
  expectCounts('window', windows, 1, MAX_IN_FLIGHT);
  expectCounts('publishers', publishers, 1, 100);
  const variants = [...new Set(modes)].flatMap((mode): Pick<ConfirmCase, 'mode' | 'batchSize' | 'window'>[] => {
    if (mode === 'async') return combinations({ mode: [mode], window: windows });
    return mode === 'batch' || mode === 'tx' ? combinations({ mode: [mode], batchSize: batchSizes }) : [{ mode }];
  });
  const groups = combinations({ queueType: queueTypes, size: sizes, publishers });
  refuseTooMany(groups.length * variants.length);
  return groups.flatMap((group) => variants.map((variant) => ({ ...variant, ...group })));
}
