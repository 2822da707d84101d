import { writeFileSync } from 'node:fs';
import { EXIT } from '../model/errors.js';
import { jsonText } from '../model/text.js';
import type { BenchSheet } from '../report/bench-sheet.js';

/** Writes a benchmark's result wherever the flags ask, and sets the exit code. Each format is loaded only if asked for. */
export async function deliverBench(
  flags: { json?: boolean; html?: string; markdown?: string },
  result: object,
  sheet: BenchSheet,
): Promise<void> {
  if (flags.html) writeFileSync(flags.html, (await import('../report/html/bench-page.js')).benchHtml(sheet));
  if (flags.markdown) writeFileSync(flags.markdown, (await import('../report/bench-markdown.js')).benchMarkdown(sheet));
  console.log(flags.json ? jsonText(result) : (await import('../report/bench-text.js')).benchText(sheet));
  process.exitCode = EXIT[sheet.verdict];
}
