import { Flags, type Interfaces } from '@oclif/core';
import { durationFlag } from './flags.js';

const UNIT_BYTES: Record<string, number> = {
  '': 1,
  b: 1,
  kb: 1e3,
  mb: 1e6,
  k: 1024,
  kib: 1024,
  m: 1 << 20,
  mib: 1 << 20,
};

/** Values to sweep: a comma list, the flag given again, or both. */
export function listFlag<T>(
  parseItem: (text: string) => T,
  help: { summary: string; char?: Interfaces.AlphabetLowercase; helpGroup?: string },
): Interfaces.OptionFlag<T[] | undefined> {
  const parse = async (text: string): Promise<unknown> => parseItem(text.trim());
  const list = { helpValue: 'LIST', multiple: true, multipleNonGreedy: true, delimiter: ',' } as const;
  // oclif's types cannot follow a generic item.
  return Flags.custom({ parse })({ ...help, ...list }) as Interfaces.OptionFlag<T[] | undefined>;
}

export function choiceOf<T extends string>(choices: readonly T[]): (text: string) => T {
  return (text) => choices.find((choice) => choice === text) ?? expected(`one of ${choices.join(', ')}`, text);
}

export function parseCount(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : expected('a whole number', text);
}

export function parseSize(text: string): number {
  const [, number, unit = '?'] = /^(\d+(?:\.\d+)?)\s*([a-z]*)$/.exec(text.toLowerCase()) ?? [];
  const bytes = Number(number) * UNIT_BYTES[unit]!;
  return Number.isInteger(bytes) ? bytes : expected('a size such as 256, 4KiB or 1MiB', text);
}

/** From 0 to 1. A bare 1 or more is refused, as it could mean either a fraction or a percentage. */
export const shareFlag = Flags.custom<number>({
  helpValue: 'SHARE',
  async parse(text) {
    if (/^\d+(\.\d+)?%$/.test(text)) return Number(text.slice(0, -1)) / 100;
    return /^(0|0?\.\d+)$/.test(text) ? Number(text) : expected('a share such as 10% or 0.1', text);
  },
});

export const lengthFlags = (defaultDuration: string) => ({
  duration: durationFlag({
    char: 'z',
    summary: `How long to measure each row. Default: ${defaultDuration}.`,
    exclusive: ['messages'],
  }),
  messages: Flags.integer({ char: 'C', summary: 'Measure this many messages a row instead.', helpValue: 'N' }),
  warmup: durationFlag({ summary: 'Unmeasured load before each row. Default: 1s.' }),
  repeat: Flags.integer({ summary: 'Run all rows N times over, and give the median and spread.', helpValue: 'N' }),
});

function expected(what: string, text: string): never {
  throw new Error(`Expected ${what}, not "${text}"`);
}
