import { benchConfirms } from '../src/bench/confirms.js';
import { combinations, median } from '../src/bench/sweep.js';
import { openBroker } from '../src/broker/open.js';
import { formatSize } from '../src/model/bench-result.js';
import { formatCount } from '../src/model/text.js';
import { type Cleanup, withCleanup } from '../src/system/cleanup.js';
import { defaultRunRow, runCli } from './cli.js';
import { bareSocket, BATCH, type Job, plainLoop, type Speed, WINDOW } from './confirms-rivals.js';
import type { Row } from './suite.js';

const ROUNDS = 5;
/** Two runs of one client differ by more than this, so a tie must not read as a loss. */
const TIE = 0.95;
const MESSAGES = { single: 2000, batch: 8000, async: 35_000 };
const MAX_BYTES = 100 << 20;
const MAX_MB = 150;

type Client = (url: string, job: Job) => Promise<Speed>;

export function measure(): Promise<Row[]> {
  return withCleanup(async (cleanup) => {
    const broker = await openBroker(cleanup, {});
    const { host, port, vhost } = (await broker.openWorkspace(cleanup)).endpoints[0]!;
    const url = `amqp://${host}:${port}/${vhost}`;
    const rows: Row[] = [];
    await race(url, { mode: 'async', queueType: 'quorum', size: 256 }, [bareSocket, plainLoop, ours], 1); // Warms all up.
    for (const cell of combinations<Omit<Job, 'mode' | 'messages'>>({
      queueType: ['classic', 'quorum'],
      size: [16, 256, 4096, 65_536],
    })) {
      rows.push(...(await speedRows(url, cell)));
    }
    return [...rows, ...(await memoryRows(cleanup, url)), await defaultRunRow(cleanup, 'confirms')];
  });
}

async function ours(url: string, { mode, queueType, size, messages }: Job): Promise<Speed> {
  const lists = { modes: [mode], queueTypes: [queueType], sizes: [size], windows: [WINDOW], batchSizes: [BATCH] };
  const { verdict, results } = await benchConfirms({ url, ...lists, messages, warmupMs: 0 });
  if (verdict !== 'pass') throw new Error('The audit found messages missing.');
  return results[0]!;
}

/** Gives each client's runs. They take turns at going first, as a run pays for the broker's tidying after the last. */
async function race(url: string, job: Omit<Job, 'messages'>, clients: Client[], rounds = ROUNDS): Promise<Speed[][]> {
  const messages = Math.min(MESSAGES[job.mode], Math.floor(MAX_BYTES / job.size));
  const runs = clients.map((): Speed[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const turn of clients.keys()) {
      const index = (round + turn) % clients.length;
      runs[index]!.push(await clients[index]!(url, { ...job, messages }));
    }
  }
  return runs;
}

async function speedRows(url: string, cell: Omit<Job, 'mode' | 'messages'>): Promise<Row[]> {
  const rows: Row[] = [];
  const compare = (what: string, figure: keyof Speed, mine: Speed[], theirs: Speed[], bound: number): void => {
    const [a, b] = [mine, theirs].map((runs) => median(runs.map((run) => run[figure]))) as [number, number];
    const rate = figure === 'perSecond';
    const both = rate ? `${formatCount(a)} / ${formatCount(b)} msg/s` : `${a.toFixed(1)} / ${b.toFixed(1)} µs`;
    rows.push({
      what: `${cell.queueType} ${formatSize(cell.size)}: ${what}`,
      measured: `${(a / b).toFixed(2)} (${both})`,
      target: bound === TIE ? `≥ 1, or a tie from ${TIE}` : `${rate ? '≥' : '≤'} ${bound}`,
      met: rate ? a / b >= bound : a / b <= bound,
    });
  };
  for (const mode of ['single', 'batch', 'async'] as const) {
    const clients = mode === 'async' ? [ours, plainLoop, bareSocket] : [ours, plainLoop];
    const [mine = [], plain = [], ceiling] = await race(url, { ...cell, mode }, clients);
    compare(`${mode} to the plain loop`, 'perSecond', mine, plain, TIE);
    if (!ceiling) continue;
    compare('async to the ceiling', 'perSecond', mine, ceiling, 0.9);
    if (cell.size <= 256) compare('async CPU to the plain loop', 'cpuUsPerMessage', mine, plain, 0.5);
  }
  return rows;
}

async function memoryRows(cleanup: Cleanup, url: string): Promise<Row[]> {
  const peakMb = async (flags: string): Promise<number> =>
    (await runCli(cleanup, ['bench', 'confirms', ...flags.split(' '), '--url', url])).peakMb;
  const sweep = await peakMb('--mode async,batch --size 16,4KiB,64KiB -z 1s --warmup 0s');
  // V8 takes a few seconds to grow its young generation to full size, which is some 20 MB.
  const [short, long] = [await peakMb('--mode async -z 5s'), await peakMb('--mode async -z 50s')];
  const peaks = { '16 B to 64 KiB': sweep, 'async for 5s': short, 'async for 50s': long };
  return [
    ...Object.entries(peaks).map(([what, mb]) => ({
      what: `peak memory, ${what}`,
      measured: `${mb.toFixed(0)} MB`,
      target: `< ${MAX_MB} MB`,
      met: mb < MAX_MB,
    })),
    { what: 'peak memory, 50s to 5s', measured: (long / short).toFixed(2), target: '≤ 1.2', met: long / short <= 1.2 },
  ];
}
