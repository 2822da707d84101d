import {
  type ConfirmRow,
  type ConfirmsResult,
  describeCase,
  describeMode,
  formatShare,
  formatSize,
} from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { formatCount, plural } from '../model/text.js';
import {
  benchBroker,
  benchLength,
  type BenchSheet,
  figure,
  rateColumns,
  type TitledGrid,
  varies,
} from './bench-sheet.js';
import { type Column, type Grid, gridOf } from './grids.js';

export function confirmsSheet(result: ConfirmsResult): BenchSheet {
  const { verdict, results: rows, checks, advice } = result;
  const names = gridOf(labels(rows), rows).rows.map((cells) => cells.join(', '));
  const [fastest] = rows.toSorted((a, b) => Number(a.unsafe) - Number(b.unsafe) || b.perSecond - a.perSecond);
  return {
    ...{ command: 'bench confirms', verdict, checks, advice },
    heading: heading(result),
    gist: `${formatCount(fastest!.perSecond)} messages a second with ${describeCase(fastest!)}`,
    figures: speedGrid(result),
    further: [...failureGrid(rows), ...timeoutGrid(rows)],
    throughput: { title: 'Throughput by mode', note: 'Messages a second.' },
    latency: { title: 'Latency by percentile', note: 'From publish to confirm.' },
    series: rows.map(({ perSecond, latencyCurve }, index) => ({ label: names[index]!, perSecond, latencyCurve })),
  };
}

function heading({ broker, settings, results }: ConfirmsResult): string {
  const { rate, nackRate, callbackCostMs, latencyMs } = settings;
  const { queueType, size, publishers } = results[0]!;
  const parts = [
    benchBroker(broker),
    !varies(results, 'queueType') && `${queueType} queue`,
    `${varies(results, 'size') ? '' : `${formatSize(size)} `}${settings.transient ? 'transient' : 'persistent'}`,
    !varies(results, 'publishers') && plural(publishers, 'publisher'),
    benchLength(settings),
    rate && `${formatCount(rate)} msg/s, latency from the intended send time`,
    nackRate && `${formatShare(nackRate)} nacked`,
    callbackCostMs && `${Number(callbackCostMs.toPrecision(3))}ms in each callback`,
    latencyMs && `${formatDuration(latencyMs)} added round trip`,
  ];
  return parts.filter(Boolean).join(' · ');
}

function speedGrid({ results: rows, settings }: ConfirmsResult): Grid {
  return gridOf<ConfirmRow>(
    [
      ...labels(rows),
      ...rateColumns('msg/s', settings),
      {
        head: '× single',
        cell: (row) => figure(row.ratioToSingle),
        hidden: rows.every((row) => row.ratioToSingle === null),
      },
      { head: 'p50 ms', cell: (row) => figure(row.latencyMs.p50) },
      { head: 'p99 ms', cell: (row) => figure(row.latencyMs.p99) },
      { head: 'p99.9 ms', cell: (row) => figure(row.latencyMs.p999) },
      { head: 'max ms', cell: (row) => figure(row.latencyMs.max) },
      { head: 'CPU µs/msg', cell: (row) => figure(row.cpuUsPerMessage) },
    ],
    rows,
  );
}

function failureGrid(rows: ConfirmRow[]): TitledGrid[] {
  if (rows.every(({ nacked, resent, duplicates }) => nacked + resent + duplicates === 0)) return [];
  const counts = (['messages', 'nacked', 'resent', 'duplicates', 'missing'] as const).map((name) => ({
    head: name === 'resent' ? 'sent again' : name,
    cell: (row: ConfirmRow) => formatCount(row[name]),
  }));
  return [{ title: 'What the failures cost', ...gridOf([...labels(rows), ...counts], rows) }];
}

function timeoutGrid(allRows: ConfirmRow[]): TitledGrid[] {
  const rows = allRows.filter(({ timeouts }) => timeouts.length > 0);
  if (rows.length === 0) return [];
  const candidates = rows[0]!.timeouts.map(({ timeoutMs }, index) => ({
    head: formatDuration(timeoutMs),
    cell: (row: ConfirmRow) => formatShare(row.timeouts[index]!.missed),
    // One column of zeros is enough.
    hidden: rows.every((row) => row.timeouts[index - 1]?.missed === 0),
  }));
  const suggested = { head: 'suggested', cell: (row: ConfirmRow) => formatDuration(row.suggestedTimeoutMs!) };
  return [
    { title: 'Confirms that would miss a timeout', ...gridOf([...labels(rows), ...candidates, suggested], rows) },
  ];
}

function labels(rows: ConfirmRow[]): Column<ConfirmRow>[] {
  return [
    { head: 'mode', cell: describeMode, label: true },
    { head: 'queue', cell: (row) => row.queueType, label: true, hidden: !varies(rows, 'queueType') },
    { head: 'size', cell: (row) => formatSize(row.size), hidden: !varies(rows, 'size') },
    { head: 'publishers', cell: (row) => String(row.publishers), hidden: !varies(rows, 'publishers') },
  ];
}
