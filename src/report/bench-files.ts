import { extname } from 'node:path';
import { decodeFromCompressedBase64 } from 'hdr-histogram-js';
import { type ConfirmsResult, describeCase } from '../model/bench-result.js';

const CASE_FIELDS = ['mode', 'queueType', 'size', 'publishers', 'batchSize', 'window'] as const;
const COUNT_FIELDS = ['missing', 'nacked', 'resent', 'duplicates', 'unsent'] as const;

/** Every cell is a number or one of our own words, so none needs quoting. */
export function confirmsCsv({ results }: ConfirmsResult): string {
  const records = results.map((row) => ({
    ...Object.fromEntries(CASE_FIELDS.map((field) => [field, row[field]])),
    messages: row.messages,
    perSecond: row.perSecond,
    perSecondMin: row.perSecondSpread.min,
    perSecondMax: row.perSecondSpread.max,
    ratioToSingle: row.ratioToSingle,
    ...Object.fromEntries(Object.entries(row.latencyMs).map(([name, ms]) => [`${name}Ms`, ms])),
    cpuUsPerMessage: row.cpuUsPerMessage,
    ...Object.fromEntries(COUNT_FIELDS.map((field) => [field, row[field]])),
    suggestedTimeoutMs: row.suggestedTimeoutMs,
  }));
  return [Object.keys(records[0]!), ...records.map(Object.values)].map((cells) => `${cells.join(',')}\n`).join('');
}

/** HdrHistogram's percentile format, in milliseconds. It holds one histogram, so several rows get a file each. */
export function confirmsHdr({ results }: ConfirmsResult, path: string): Map<string, string> {
  const timed = results.filter(({ latencyMs }) => latencyMs.max !== null);
  const extension = extname(path);
  const stem = path.slice(0, path.length - extension.length);
  return new Map(
    timed.map((row) => [
      timed.length === 1 ? path : `${stem}.${describeCase(row).replaceAll(' ', '').replaceAll(',', '-')}${extension}`,
      decodeFromCompressedBase64(row.histogram, 64).outputPercentileDistribution(5, 1000),
    ]),
  );
}
