import type { BrokerOptions } from '../broker/options.js';
import {
  BENCH_MODES,
  BENCH_QUEUE_TYPES,
  type ConfirmCase,
  type ConfirmSettings,
  inFlightLimit,
} from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { UsageError } from '../model/errors.js';
import { formatCount } from '../model/text.js';
import type { GateOptions } from './gates.js';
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

const DAY_MS = 86_400_000;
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
  const { messages, rate, warmupMs = 1000, repeat = 1, transient = false, confirmTimeoutMs = 30_000 } = options;
  const { nackRate = 0, callbackCostMs = 0, latencyMs = 0 } = options;
  const { durationMs = messages === undefined ? 3000 : undefined } = options;
  if (messages !== undefined && durationMs !== undefined) refuse('Give --duration or --messages, not both.');
  expectTime('duration', durationMs, 1, DAY_MS);
  expectTime('warmup', warmupMs, 0, DAY_MS);
  expectTime('callback-cost', callbackCostMs, 0, 1000);
  expectTime('latency', latencyMs, 0, 1000);
  expectTime('confirm-timeout', confirmTimeoutMs, 100, 600_000);
  expectCounts('messages', [messages ?? 1], 1, 1e10);
  expectCounts('rate', [rate ?? 1], 1, 1e8);
  expectCounts('repeat', [repeat], 1, 100);
  if (!(nackRate >= 0 && nackRate <= 1)) refuse('--nack-rate must be from 0% to 100%.');
  return {
    durationMs,
    messages,
    warmupMs,
    repeat,
    rate,
    transient,
    nackRate,
    callbackCostMs,
    latencyMs,
    confirmTimeoutMs,
  };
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

function expectChoices(flag: string, values: string[], choices: readonly string[]): void {
  const wrong = values.length === 0 ? '' : values.find((value) => !choices.includes(value));
  if (wrong !== undefined) refuse(`--${flag} takes ${choices.join(', ')}, not "${wrong}".`);
}

function expectCounts(flag: string, values: number[], min: number, max: number): void {
  if (values.length > 0 && values.every((value) => Number.isInteger(value) && value >= min && value <= max)) return;
  refuse(`--${flag} must be a whole number from ${min} to ${formatCount(max)}.`);
}

function expectTime(flag: string, ms: number | undefined, min: number, max: number): void {
  if (ms === undefined || (ms >= min && ms <= max)) return;
  refuse(`--${flag} must be from ${formatDuration(min)} to ${formatDuration(max)}.`);
}

function refuse(message: string): never {
  throw new UsageError('bad-flag', message);
}
