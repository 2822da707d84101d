import * as z from 'zod';
import { parseDuration } from '../model/duration.js';
import { unknownName } from './nearest.js';

/** Timers overflow at 24 days, and a history's clock at 59 hours. */
export const MAX_DURATION_MS = 48 * 3_600_000;

/** A mapping in which an unknown key is an error, since a typo must not switch a check off. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? unknownName('key', issue.keys[0]!, Object.keys(shape)) : undefined,
  });
}

/** One of some words, in any letter case. */
export function choice<const Word extends string>(what: string, words: readonly Word[]): z.ZodType<Word> {
  const find = (value: unknown): unknown =>
    words.find((word) => word.toLowerCase() === String(value).trim().toLowerCase()) ?? value;
  return z.preprocess(find, z.enum(words, { error: ({ input }) => unknownName(what, String(input), words) }));
}

/** A value that is written as a word or a number, and read by `parse`. */
export function written<T>(expected: string, parse: (text: string) => T | undefined): z.ZodType<T, string | number> {
  return z.union([z.string(), z.number()], { error: `expected ${expected}` }).transform((input, context) => {
    const value = parse(String(input).trim());
    if (value === undefined)
      context.issues.push({ code: 'custom', input, message: `expected ${expected}, not "${input}"` });
    return value as T;
  });
}

export function boundedDuration(text: string): number | undefined {
  const ms = parseDuration(text);
  return ms !== undefined && ms <= MAX_DURATION_MS ? ms : undefined;
}

/** In milliseconds. */
export const duration: z.ZodType<number, string | number> = written(
  'a duration with its unit, such as 50ms, 2s or 5m (at most 48h)',
  boundedDuration,
);

export const count: z.ZodInt = z.int().min(1);

export const text: z.ZodString = z.string().trim().min(1, 'must not be empty');
