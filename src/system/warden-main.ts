// A process of its own. When its input ends, relcheck is gone or going, and it erases what is still on the list.
import { createInterface } from 'node:readline';
import { erase, type Trace } from './traces.js';

for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});

const traces = new Map<number, Trace>();
for await (const line of createInterface({ input: process.stdin })) {
  if (!line.endsWith('}')) continue; // relcheck died in the middle of it.
  const { key, trace } = JSON.parse(line) as { key: number; trace?: Trace };
  if (trace) traces.set(key, trace);
  else traces.delete(key);
}
for (const trace of [...traces.values()].toReversed()) await erase(trace).catch(() => {});
