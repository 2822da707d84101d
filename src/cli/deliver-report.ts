import { writeFileSync } from 'node:fs';
import { messageOf, UsageError } from '../model/errors.js';
import type { Progress } from '../model/progress.js';
import { exitCodeOf, type Report } from '../model/result.js';
import { jsonText } from '../model/text.js';
import { ensureWritable } from './flags.js';
import { withProgress } from './progress.js';

/** Each format is loaded only when its flag is given. */
const FILE_FORMATS = {
  junit: async (report: Report) => (await import('../report/junit.js')).reportJunit(report),
  markdown: async (report: Report) => (await import('../report/markdown.js')).reportMarkdown(report),
  async html(report: Report) {
    const { storedDetail } = await import('../join/stored-detail.js');
    return (await import('../report/html/report-page.js')).reportHtml(report, storedDetail);
  },
} satisfies Record<string, (report: Report) => Promise<string>>;

type Format = keyof typeof FILE_FORMATS;
export type ReportFlags = { json?: boolean } & Partial<Record<Format, string>>;

/** Does the work with progress showing, writes its report wherever the flags ask, and sets the exit code. */
export async function deliverReport<R extends Report>(
  flags: ReportFlags,
  work: (progress: Progress) => Promise<R>,
  asText?: (report: R) => string,
): Promise<void> {
  const files = (Object.keys(FILE_FORMATS) as Format[]).flatMap((format) =>
    flags[format] === undefined ? [] : { format, path: flags[format] },
  );
  const report = await withProgress(work);
  for (const { format, path } of files) writeFileSync(path, await FILE_FORMATS[format](report));
  console.log(flags.json ? jsonText(report) : (asText ?? (await import('../report/text.js')).reportText)(report));
  process.exitCode = exitCodeOf(report);
}

/** For a path that is not itself the value of an `outputFlag`. */
export function prepareFile(flag: string, path: string): void {
  try {
    ensureWritable(path);
  } catch (error) {
    throw new UsageError('bad-flag', `${flag}: ${messageOf(error)}`);
  }
}
