// Drills the built-in pipeline on each version and queue type, and writes the table in docs/brokers.md. It needs root.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { code, table, withSections } from './markdown.js';

const VERSIONS = ['3.10', '3.13', '4.1', '4.2'];
const DRILLS = [
  'kill-broker',
  'restart-broker',
  'dead-letter-outage',
  'power-loss',
  'kill-leader',
  'partition',
  'lose-majority',
];

function cell({ verdict, counts }) {
  if (verdict !== 'fail') return verdict === 'pass' ? '✓' : verdict;
  return `**${Object.keys(counts)
    .filter((name) => name !== 'applied' && counts[name] > 0)
    .join(', ')}**`;
}

const rows = ['quorum', 'classic'].flatMap((type) =>
  VERSIONS.map((version) => {
    const args = [
      'bin/run.js',
      'chaos',
      ...DRILLS,
      '--rabbitmq',
      version,
      '--queue-type',
      type,
      '--settle',
      '15s',
      '--json',
    ];
    const { runs, error } = JSON.parse(spawnSync(process.execPath, args, { stdio: ['ignore', 'pipe', 2] }).stdout);
    if (runs?.length !== DRILLS.length) throw new Error(error?.message ?? `not every drill ran on ${version}`);
    return [`${type}, ${runs[0].broker.version}`, ...runs.map(cell)];
  }),
);
writeFileSync(...withSections('docs/brokers.md', { survival: table(['queues', ...DRILLS.map(code)], rows) }));
