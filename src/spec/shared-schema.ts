import * as z from 'zod';
import { MAX_MESSAGES } from '../model/limits.js';
import { OFFENDING_CLASSES } from '../model/result.js';
import { choice, count } from '../schema/values.js';

export const scalar = z.union([z.string(), z.number(), z.boolean()], {
  error: 'expected text, a number, true or false',
});

export const allow = z
  .array(choice('class', OFFENDING_CLASSES))
  .default([])
  .describe('Classes that do not fail the run.');

export const messages = count.max(MAX_MESSAGES);

export const nodes = count.max(7);

export const environment = z
  .record(z.string().regex(/^[^=\s]+$/, 'is not a name that a variable can have'), scalar.transform(String))
  .default({});
