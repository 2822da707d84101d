import {
  describeRelay,
  describeRow,
  PIPELINE_TRAITS,
  type PipelineResult,
  type PipelineRow,
} from '../model/pipeline-result.js';
import { formatCount } from '../model/text.js';
import { benchBroker, benchLength, type BenchSheet, figure, rateColumns, varies } from './bench-sheet.js';
import { type Column, gridOf } from './grids.js';

type Trait = keyof typeof PIPELINE_TRAITS;

const HEADS: Record<Trait, string> = {
  queueType: 'queue',
  pollMs: 'poll ms',
  prefetch: 'prefetch',
  consumers: 'consumers',
  commitBatch: 'commit batch',
  dedup: 'dedup',
};
const TRAITS = Object.keys(HEADS) as Trait[];

export function pipelineSheet({
  verdict,
  broker,
  settings,
  results: rows,
  checks,
  advice,
}: PipelineResult): BenchSheet {
  const [fastest] = rows.toSorted((a, b) => b.perSecond - a.perSecond);
  const heading = [
    benchBroker(broker),
    ...TRAITS.map((trait) => !varies(rows, trait) && PIPELINE_TRAITS[trait](rows[0]!)),
    benchLength(settings),
    settings.rate && `${formatCount(settings.rate)} orders/s`,
  ];
  const columns: Column<PipelineRow>[] = [
    { head: 'mode', cell: describeRelay, label: true },
    ...TRAITS.map((trait) => ({
      head: HEADS[trait],
      cell: (row: PipelineRow) => String(row[trait]),
      label: typeof rows[0]![trait] === 'string',
      hidden: !varies(rows, trait),
    })),
    ...rateColumns('orders/s', settings),
    { head: 'window p50 ms', cell: (row) => figure(row.windowMs.p50) },
    { head: 'p99 ms', cell: (row) => figure(row.windowMs.p99) },
    { head: 'max ms', cell: (row) => figure(row.windowMs.max) },
    { head: 'lost', cell: (row) => formatCount(row.counts.lost) },
  ];
  return {
    ...{ command: 'bench pipeline', verdict, checks, advice },
    heading: heading.filter(Boolean).join(' · '),
    gist: `${formatCount(fastest!.perSecond)} orders a second with ${describeRow(fastest!, rows)}`,
    figures: gridOf(columns, rows),
    further: [],
    throughput: { title: 'Throughput', note: 'Orders applied a second.' },
    latency: { title: 'Inconsistency window by percentile', note: 'From an order to its effect.' },
    series: rows.map((row) => ({
      label: describeRow(row, rows),
      perSecond: row.perSecond,
      latencyCurve: row.windowCurve,
    })),
  };
}
