import type { Length } from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { UsageError } from '../model/errors.js';
import { formatCount } from '../model/text.js';

const DAY_MS = 86_400_000;

export function lengthOf(options: Partial<Length>, defaultDurationMs: number): Length {
  const { messages, rate, warmupMs = 1000, repeat = 1 } = options;
  const { durationMs = messages === undefined ? defaultDurationMs : undefined } = options;
  if (messages !== undefined && durationMs !== undefined) refuse('Give --duration or --messages, not both.');
  expectTime('duration', durationMs, 1, DAY_MS);
  expectTime('warmup', warmupMs, 0, DAY_MS);
  expectCounts('messages', [messages ?? 1], 1, 1e10);
  expectCounts('rate', [rate ?? 1], 1, 1e8);
  expectCounts('repeat', [repeat], 1, 100);
  return { durationMs, messages, warmupMs, repeat, rate };
}

export function expectChoices(flag: string, values: string[], choices: readonly string[]): void {
  const wrong = values.length === 0 ? '' : values.find((value) => !choices.includes(value));
  if (wrong !== undefined) refuse(`--${flag} takes ${choices.join(', ')}, not "${wrong}".`);
}

export function expectCounts(flag: string, values: number[], min: number, max: number): void {
  if (values.length > 0 && values.every((value) => Number.isInteger(value) && value >= min && value <= max)) return;
  refuse(`--${flag} must be a whole number from ${min} to ${formatCount(max)}.`);
}

export function expectTime(flag: string, ms: number | undefined, min: number, max: number): void {
  if (ms === undefined || (ms >= min && ms <= max)) return;
  refuse(`--${flag} must be from ${formatDuration(min)} to ${formatDuration(max)}.`);
}

export function refuse(message: string): never {
  throw new UsageError('bad-flag', message);
}
