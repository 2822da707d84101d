import { extname } from 'node:path';
import { decodeFromCompressedBase64 } from 'hdr-histogram-js';
import { type ConfirmsResult, describeCase, type Percentiles } from '../model/bench-result.js';
import type { PipelineResult } from '../model/pipeline-result.js';

const CASE_FIELDS = ['mode', 'queueType', 'size', 'publishers', 'batchSize', 'window'] as const;
const COUNT_FIELDS = ['missing', 'nacked', 'resent', 'duplicates', 'unsent'] as const;

export function confirmsCsv({ results }: ConfirmsResult): string {
  const records = results.map((row) => ({
    ...Object.fromEntries(CASE_FIELDS.map((field) => [field, row[field]])),
    messages: row.messages,
    perSecond: row.perSecond,
    perSecondMin: row.perSecondSpread.min,
    perSecondMax: row.perSecondSpread.max,
    ratioToSingle: row.ratioToSingle,
    ...inMs(row.latencyMs),
    cpuUsPerMessage: row.cpuUsPerMessage,
    ...Object.fromEntries(COUNT_FIELDS.map((field) => [field, row[field]])),
    suggestedTimeoutMs: row.suggestedTimeoutMs,
  }));
  return csvOf(records);
}

export function pipelineCsv({ results }: PipelineResult): string {
  return csvOf(
    results.map((row) => ({
      ...Object.fromEntries(Object.entries(row).filter(([, value]) => typeof value !== 'object')),
      perSecondMin: row.perSecondSpread.min,
      perSecondMax: row.perSecondSpread.max,
      ...inMs(row.windowMs),
      ...row.counts,
    })),
  );
}

function inMs(percentiles: Percentiles): object {
  return Object.fromEntries(Object.entries(percentiles).map(([name, ms]) => [`${name}Ms`, ms]));
}

/** Every cell is a number or one of our own words, so none needs quoting. */
function csvOf(records: object[]): string {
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
