import { statSync } from 'node:fs';
import { join } from 'node:path';
import { HISTORY_FILE } from '../src/history/format.js';
import { withCleanup } from '../src/system/cleanup.js';
import { scratchFolder } from '../src/system/scratch.js';
import { runCli } from './cli.js';
import { atMost, type Row } from './suite.js';

function soak(duration: string): Promise<{ peakMb: number; bytesEach: number }> {
  return withCleanup(async (cleanup) => {
    const cwd = scratchFolder(cleanup);
    const { peakMb, output } = await runCli(cleanup, ['chaos', 'lost-acks', '--json', '--duration', duration], cwd);
    const { dir, accepted } = JSON.parse(output).runs[0];
    return { peakMb, bytesEach: statSync(join(cwd, dir, HISTORY_FILE)).size / accepted };
  });
}

export async function measure(): Promise<Row[]> {
  const [short, long] = [await soak('50s'), await soak('500s')];
  const compare = (what: string, figure: keyof typeof long): Row =>
    atMost(
      `${what}, 500s to 50s`,
      long[figure] / short[figure],
      1.2,
      `${long[figure].toFixed(0)} / ${short[figure].toFixed(0)}`,
    );
  return [compare('peak MB', 'peakMb'), compare("the history's bytes a message", 'bytesEach')];
}
