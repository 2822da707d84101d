import type { Listing, RedriveResult } from '../model/dlq-results.js';
import { formatDuration } from '../model/duration.js';
import { formatCount, plural, printable } from '../model/text.js';
import { gridText } from './terminal.js';

const MOST_ROWS = 50;

const OUTCOMES: Record<RedriveResult['targets'][number]['outcome'], string> = {
  moved: '✓ moved',
  'no-source': '✗ kept: no x-death names a queue; use --to',
  missing: '✗ kept: the queue is missing or down',
  full: '✗ kept: the queue is full',
  'too-large': "✗ kept: its headers are over the broker's frame_max",
  'user-id': "✗ kept: another user's user_id; needs the impersonator tag, or --allow-altered",
  cc: '✗ kept: CC would route again; needs permissions on relcheck.redrive.*, or --allow-altered',
};

export function formatListing(listing: Listing): string {
  const { depth, read, notRead, maxDepth, groups, bodies, consumers } = listing;
  const lines = [heading(listing) + (consumers > 0 ? `, ${plural(consumers, 'consumer')}` : '')];
  const rows = groups.map(({ count, reason, source, age }) => [count, reason ?? '(none)', source ?? '(none)', age]);
  lines.push(...table(['messages', 'reason', 'source queue', 'age'], rows));
  if (read > 0 && read < depth) lines.push(`These are the first ${formatCount(read)}. --limit sets how many are read.`);
  for (const { id, source, bytes, encoding, body, truncated } of bodies) {
    const about = [id ?? '(no id)', `from ${source ?? '(none)'}`, plural(bytes, 'byte')];
    if (encoding === 'base64') about.push(encoding);
    lines.push(printable(about.join(' · ')), `  ${printable(body)}${truncated ? '…' : ''}`);
  }
  if (notRead) lines.push(`No message was read. ${notRead}`);
  if (maxDepth !== null) {
    const [mark, relation] = listing.overMaxDepth ? ['✗', 'over'] : ['✓', 'within'];
    lines.push(`${mark} Depth ${formatCount(depth)} is ${relation} --max-depth ${formatCount(maxDepth)}.`);
  }
  return [...lines, ...warnings(listing)].join('\n');
}

export function formatRedrive(result: RedriveResult): string {
  const { dryRun, depth, moved, skipped, failed, notRead, targets, durationMs } = result;
  const rows = targets.map(({ count, queue, outcome }) => [
    count,
    queue ?? '(none)',
    dryRun && outcome === 'moved' ? '✓ would move' : OUTCOMES[outcome],
  ]);
  const lines = [heading(result), ...table(['messages', 'target queue', 'outcome'], rows)];
  const rest = `${formatCount(skipped)} skipped, ${formatCount(failed)} could not be moved`;
  if (notRead) lines.push(`No message was read. ${notRead}`, `Up to ${plural(depth, 'message')} would be moved.`);
  else if (dryRun) lines.push(`${plural(moved, 'message')} would be moved; ${rest}.`);
  else lines.push(`Moved ${plural(moved, 'message')} in ${formatDuration(durationMs)}; ${rest}.`);
  if (dryRun) lines.push('This was a dry run. Add --yes to move them.');
  return [...lines, ...warnings(result)].join('\n');
}

function heading({ queue, type, depth }: Listing | RedriveResult): string {
  return `${printable(queue)}${type === 'unknown' ? '' : ` (${type})`}: ${plural(depth, 'message')}`;
}

function table(head: string[], rows: (string | number)[][]): string[] {
  if (rows.length === 0) return [];
  const cells = rows
    .slice(0, MOST_ROWS)
    .map((row) => row.map((cell) => (typeof cell === 'number' ? formatCount(cell) : cell)));
  const more = rows.length - MOST_ROWS;
  return [
    gridText({ head, rows: cells, figures: [0] }),
    ...(more > 0 ? [`--json has ${plural(more, 'more row')}.`] : []),
  ];
}

function warnings(result: Listing | RedriveResult): string[] {
  return result.warnings.map((warning) => `Warning: ${printable(warning)}`);
}
