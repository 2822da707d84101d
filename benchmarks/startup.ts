import { execFileSync } from 'node:child_process';
import { median } from '../src/bench/sweep.js';
import { packagePath } from '../src/system/package-path.js';
import type { Row } from './suite.js';

const ROUNDS = 21;

function wallMs(args: string[]): number {
  const startedAt = performance.now();
  execFileSync(process.execPath, args, { stdio: 'ignore' });
  return performance.now() - startedAt;
}

export async function measure(): Promise<Row[]> {
  const rounds = Array.from({ length: ROUNDS }, () => ({
    bare: wallMs(['-e', '0']),
    help: wallMs([packagePath('bin/run.js'), '--help']),
  }));
  const [bare, help] = [median(rounds.map((round) => round.bare)), median(rounds.map((round) => round.help))];
  const most = 3 * bare + 100;
  return [
    { what: 'node -e 0', measured: `${bare.toFixed(0)} ms`, target: '' },
    {
      what: 'relcheck --help',
      measured: `${help.toFixed(0)} ms`,
      target: `at most ${most.toFixed(0)} ms (3 × bare + 100 ms)`,
      met: help <= most,
    },
  ];
}
