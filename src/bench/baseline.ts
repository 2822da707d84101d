import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { ConfirmCase } from '../model/bench-result.js';
import { messageOf, UsageError } from '../model/errors.js';

const optional = z.number().optional();
const schema = z.object({
  schemaVersion: z.literal(1),
  results: z.array(
    z.object({
      mode: z.string(),
      queueType: z.string(),
      size: z.number(),
      publishers: optional,
      batchSize: optional,
      window: optional,
      perSecond: z.number().positive(),
    }),
  ),
});
const MATCHED_ON = ['mode', 'queueType', 'size', 'publishers', 'batchSize', 'window'] as const;

/** The messages a second of each case in an earlier run's JSON, where it has that case. */
export function baselineRates(path: string, cases: ConfirmCase[]): (number | undefined)[] {
  const { results } = read(path);
  return cases.map(
    (one) => results.find((row) => MATCHED_ON.every((key) => (row[key] ?? one[key]) === one[key]))?.perSecond,
  );
}

function read(path: string): z.infer<typeof schema> {
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const cause = issue ? `${issue.path.join('.') || 'top level'}: ${issue.message}` : messageOf(error);
    throw new UsageError('bad-baseline', `--baseline ${path} must be the output of bench confirms --json (${cause}).`);
  }
}
