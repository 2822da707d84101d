import { openBroker } from '../src/broker/open.js';
import { median } from '../src/bench/sweep.js';
import { runJob } from '../src/drill/run-jobs.js';
import { readHistory } from '../src/history/reader.js';
import { visitEvents } from '../src/model/events.js';
import { SILENT } from '../src/model/progress.js';
import { type Cleanup, withCleanup } from '../src/system/cleanup.js';
import { scratchFolder } from '../src/system/scratch.js';
import { builtInJob } from './built-in-job.js';
import { runCli, type Timing } from './cli.js';
import { atMost, type Row } from './suite.js';

const ROUNDS = 3;

export async function measure(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const part of [killBroker, partition, everyDrill, ownTime]) rows.push(...(await withCleanup(part)));
  return rows;
}

function chaos(words: string): Promise<Timing> {
  return withCleanup((cleanup) => runCli(cleanup, ['chaos', ...words.split(' ')], scratchFolder(cleanup)));
}

/** The seconds that a broker with no client takes to boot, and with `restart` to come back from SIGKILL too. */
function bare(nodes: number, restart: boolean): Promise<number> {
  return withCleanup(async (cleanup) => {
    const startedAt = performance.now();
    const broker = await openBroker(cleanup, { nodes, directLinks: true });
    if (restart) for (const action of ['kill', 'start'] as const) await broker.act(action, 0);
    return (performance.now() - startedAt) / 1000;
  });
}

/** Medians of the two, taken in turns. */
async function sideBySide(floor: () => Promise<number>, words: string): Promise<[number, number]> {
  const runs: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    runs[0].push(await floor());
    runs[1].push((await chaos(words)).seconds);
  }
  return [median(runs[0]), median(runs[1])];
}

const seconds = (...values: number[]): string => values.map((value) => `${value.toFixed(1)}s`).join(' / ');

async function killBroker(): Promise<Row[]> {
  const [floor, small] = await sideBySide(() => bare(1, true), 'kill-broker --messages 100000');
  const large = await chaos('kill-broker --messages 1000000');
  // The boot and the restart are left out, as they would flatter the larger run.
  const micros = [large.seconds - floor, (small - floor) * 10] as const;
  return [
    atMost('kill-broker, 100,000 messages, to a bare boot and restart', small / floor, 2, seconds(small, floor)),
    atMost(
      'time a message, 1,000,000 to 100,000',
      micros[0] / micros[1],
      1.2,
      micros.map((us) => `${us.toFixed(0)} µs`).join(' / '),
    ),
    atMost('peak MB at 1,000,000 messages', large.peakMb, 400),
  ];
}

async function partition(): Promise<Row[]> {
  const [floor, drill] = await sideBySide(() => bare(3, false), 'partition --messages 50000');
  return [atMost("partition, 50,000 messages, to a bare cluster's boot", drill / floor, 3, seconds(drill, floor))];
}

async function everyDrill(): Promise<Row[]> {
  return [atMost('seconds of chaos all', (await chaos('all')).seconds, 120)];
}

/** All but the time from the app's start to its last message: the vhost, settling, stopping, the audit and judging. */
async function ownTime(cleanup: Cleanup): Promise<Row[]> {
  const [broker, out] = [await openBroker(cleanup, {}), scratchFolder(cleanup)];
  const [whole, own] = [[], []] as [number[], number[]];
  for (let round = 0; round < 9; round++) {
    const job = await builtInJob('lost-acks', { messages: 200 });
    const startedAt = performance.now();
    const { dir, verdict } = await runJob(job, broker, out, SILENT);
    whole.push(performance.now() - startedAt);
    if (verdict !== 'pass') throw new Error(`lost-acks gave ${verdict}`);
    const { notes, events } = readHistory(dir);
    let lastMs = 0;
    visitEvents(events(), (_kind, _id, _source, atMs) => (lastMs = atMs));
    own.push(whole.at(-1)! - (lastMs - notes.find(({ type }) => type === 'process-start')!.atMs));
  }
  return [
    atMost("relcheck's own ms in a drill of 200 messages", median(own), 1000, `of ${median(whole).toFixed(0)} in all`),
  ];
}
