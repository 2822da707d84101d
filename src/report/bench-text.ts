import { type ConfirmRow, type ConfirmsResult, describeMode, formatShare, formatSize } from '../model/bench-result.js';
import { formatDuration } from '../model/duration.js';
import { formatCount, plural, printable } from '../model/text.js';
import { benchTable, type Column, figure } from './bench-table.js';

export function confirmsText(result: ConfirmsResult): string {
  const { results: rows, checks, advice } = result;
  const sections = [
    [printable(heading(result)), speedTable(result)],
    failureSection(rows),
    timeoutSection(rows),
    advice.map(({ message }) => printable(message)),
    checks.map(({ check, passed, message }) => `${passed ? '✓' : '✗'} ${check}: ${message}`),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}

function heading({ broker, settings, results }: ConfirmsResult): string {
  const { durationMs, messages = 0, repeat, rate, nackRate, callbackCostMs, latencyMs } = settings;
  const { queueType, size, publishers } = results[0]!;
  const length = durationMs === undefined ? plural(messages, 'message') : formatDuration(durationMs);
  const parts = [
    `RabbitMQ ${broker.version} (${broker.external ? 'your broker' : `sandbox, ${plural(broker.nodes, 'node')}`})`,
    !varies(results, 'queueType') && `${queueType} queue`,
    `${varies(results, 'size') ? '' : `${formatSize(size)} `}${settings.transient ? 'transient' : 'persistent'}`,
    !varies(results, 'publishers') && plural(publishers, 'publisher'),
    repeat > 1 ? `median of ${repeat} × ${length}` : `${length} a row`,
    rate && `${formatCount(rate)} msg/s, latency from the intended send time`,
    nackRate && `${formatShare(nackRate)} nacked`,
    callbackCostMs && `${Number(callbackCostMs.toPrecision(3))}ms in each callback`,
    latencyMs && `${formatDuration(latencyMs)} added round trip`,
  ];
  return parts.filter(Boolean).join(' · ');
}

function speedTable({ results: rows, settings }: ConfirmsResult): string {
  return benchTable<ConfirmRow>(
    [
      ...labels(rows),
      { head: 'msg/s', cell: (row) => formatCount(row.perSecond) },
      {
        head: 'spread',
        cell: ({ perSecondSpread: { min, max } }) => `${formatCount(min)}–${formatCount(max)}`,
        hidden: settings.repeat === 1,
      },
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

function failureSection(rows: ConfirmRow[]): string[] {
  if (rows.every(({ nacked, resent, duplicates }) => nacked + resent + duplicates === 0)) return [];
  const counts = (['messages', 'nacked', 'resent', 'duplicates', 'missing'] as const).map((name) => ({
    head: name === 'resent' ? 'sent again' : name,
    cell: (row: ConfirmRow) => formatCount(row[name]),
  }));
  return ['What the failures cost', benchTable([...labels(rows), ...counts], rows)];
}

function timeoutSection(allRows: ConfirmRow[]): string[] {
  const rows = allRows.filter(({ timeouts }) => timeouts.length > 0);
  if (rows.length === 0) return [];
  const candidates = rows[0]!.timeouts.map(({ timeoutMs }, index) => ({
    head: formatDuration(timeoutMs),
    cell: (row: ConfirmRow) => formatShare(row.timeouts[index]!.missed),
    // One column of zeros is enough.
    hidden: rows.every((row) => row.timeouts[index - 1]?.missed === 0),
  }));
  const suggested = { head: 'suggested', cell: (row: ConfirmRow) => formatDuration(row.suggestedTimeoutMs!) };
  return ['Confirms that would miss a timeout', benchTable([...labels(rows), ...candidates, suggested], rows)];
}

function labels(rows: ConfirmRow[]): Column<ConfirmRow>[] {
  return [
    { head: 'mode', cell: describeMode, label: true },
    { head: 'queue', cell: (row) => row.queueType, label: true, hidden: !varies(rows, 'queueType') },
    { head: 'size', cell: (row) => formatSize(row.size), hidden: !varies(rows, 'size') },
    { head: 'publishers', cell: (row) => String(row.publishers), hidden: !varies(rows, 'publishers') },
  ];
}

function varies(rows: ConfirmRow[], key: keyof ConfirmRow): boolean {
  return rows.some((row) => row[key] !== rows[0]![key]);
}
