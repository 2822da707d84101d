import type { Cleanup } from '../src/system/cleanup.js';
import { packagePath } from '../src/system/package-path.js';
import { runProgram } from '../src/system/run-program.js';
import type { Row } from './suite.js';

/** In KiB. On Linux a child's maxRSS starts at its parent's, so there it comes from /proc. */
const PRINT_PEAK = `import { readFileSync } from 'node:fs';
  process.on('exit', () => console.log(process.platform === 'linux'
    ? /VmHWM:\\s*(\\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]
    : process.resourceUsage().maxRSS));`;

export interface Timing {
  seconds: number;
  /** Resident memory. */
  peakMb: number;
}

/** Runs relcheck as a user would. It must exit 0. */
export async function runCli(cleanup: Cleanup, args: string[], cwd?: string): Promise<Timing & { output: string }> {
  const program = ['--import', `data:text/javascript,${encodeURIComponent(PRINT_PEAK)}`, packagePath('bin/run.js')];
  const env = { ...process.env, RELCHECK_URL: '' };
  const startedAt = performance.now();
  const lines = (await runProgram(cleanup, process.execPath, [...program, ...args], { cwd, env })).trim().split('\n');
  const seconds = (performance.now() - startedAt) / 1000;
  return { seconds, peakMb: (Number(lines.pop()) * 1024) / 1e6, output: lines.join('\n') };
}

export async function defaultRunRow(cleanup: Cleanup, bench: string): Promise<Row> {
  const { seconds } = await runCli(cleanup, ['bench', bench]);
  return {
    what: `bench ${bench} with no flags`,
    measured: `${seconds.toFixed(1)}s`,
    target: '< 30s',
    met: seconds < 30,
  };
}
