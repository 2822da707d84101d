import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as z from 'zod';
import { messageOf, UsageError } from '../model/errors.js';
import { NOTHING_RAN, type Report, type Shard } from '../model/result.js';
import { prepareOut, timedName } from './run-folders.js';

const manifestSchema = z
  .object({
    format: z.literal(1),
    /** The same for all shards of one job. */
    job: z.string(),
    index: z.int().min(1),
    count: z.int().min(1),
    /** Left out until the shard has finished. */
    outcome: z
      .object({
        /** Paths are relative to the manifest, so that both can move. */
        runs: z.array(z.object({ folder: z.string(), scenarioFile: z.string().optional() })),
        /** Why the shard is inconclusive, where no run says so. */
        doubts: z.array(z.string()),
        trials: z.int().min(0).optional(),
      })
      .optional(),
  })
  .refine(({ index, count }) => index <= count, 'the index is above the count');

export type Manifest = z.output<typeof manifestSchema>;

/** Shards take turns, so that slow neighbours in the list are spread out. */
export function partOf<T>(all: T[], shard: Shard | undefined): T[] {
  return shard ? all.filter((_, position) => position % shard.count === shard.index - 1) : all;
}

/**
 * Does one shard's work, and leaves in `out` the manifest by which `relcheck report` joins it to the others. `job` is
 * any JSON that is the same for all shards of one job, on any machine. With no `shard` it only does the work.
 */
export async function recordShard<R extends Report>(
  { out, shard, job }: { out: string; shard: Shard | undefined; job: unknown },
  work: () => Promise<R>,
): Promise<R> {
  if (!shard) return work();
  const { index, count } = shard;
  const fingerprint = createHash('sha256').update(JSON.stringify(job)).digest('hex').slice(0, 12);
  const write = (outcome?: Manifest['outcome']): string => {
    const path = join(out, `${timedName(`shard-${index}-of-${count}`)}.json`);
    const manifest: Manifest = { format: 1, job: fingerprint, index, count, outcome };
    writeFileSync(path, `${JSON.stringify(manifest, null, 2)}\n`);
    return path;
  };
  prepareOut(out);
  // Without this, the runs of a shard that was killed would look like all that there was to do.
  const begun = write();
  const report = await work();
  // A new name sorts after the shard's runs, so that pruning takes it last.
  write({
    runs: report.runs.map(({ dir, scenarioFile }) => ({
      folder: relative(out, dir),
      scenarioFile: scenarioFile && relative(out, scenarioFile),
    })),
    doubts: (report.reasons ?? []).filter((reason) => reason !== NOTHING_RAN),
    trials: report.trials,
  });
  rmSync(begun, { force: true });
  return report;
}

export function readManifest(path: string): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).replace(/^✖ |\s+→/g, '') : messageOf(error);
    throw new UsageError('damaged-shard', `${path} is damaged, or from a later relcheck: ${cause}.`);
  }
}
