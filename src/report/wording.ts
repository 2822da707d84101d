import type { Report, RunResult } from '../model/result.js';
import { formatCount, plural } from '../model/text.js';

export function describeBroker({ broker }: RunResult): string {
  if (broker.nodes === 0) return 'no broker';
  return `RabbitMQ ${broker.version}${broker.nodes > 1 ? `, ${broker.nodes} nodes` : ''}${broker.external ? ', external' : ''}`;
}

/** The verdict's grounds, in a line. */
export function gist({ verdict, reasons, accepted, counts }: RunResult): string {
  if (verdict !== 'pass') return reasons.join('; ');
  const kept = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${formatCount(count)} ${name}`);
  return `${formatCount(accepted)} accepted: ${kept.join(', ') || 'nothing to apply'}`;
}

export function overallGist({ runs, reasons = [] }: Report): string {
  const nouns = { fail: 'failed', inconclusive: 'inconclusive', pass: 'passed', skipped: 'skipped' };
  const tallies = Object.entries(nouns).flatMap(([verdict, noun]) => {
    const { length } = runs.filter((run) => run.verdict === verdict);
    return length > 0 ? `${length} ${noun}` : [];
  });
  const ran =
    runs.length === 1
      ? [gist(runs[0]!)]
      : runs.length > 1
        ? [`${plural(runs.length, 'run')}: ${tallies.join(', ')}`]
        : [];
  return [...ran, ...reasons].join('; ');
}
