import { type Entry, isBrokerWide, repeated, type Trial } from './trial.js';

/** Gives the first of the candidates that fails as the original did. */
export type FirstFailing = (candidates: Trial[]) => Promise<Trial | undefined>;

const STRIKES_TO_BE_SURE = 10;
const ROOM_TO_BE_SURE = 10;

/** The smallest trial that still fails, and then ever larger ones, in case it failed by luck. */
export async function shrink(original: Trial, firstFailing: FirstFailing): Promise<Trial[]> {
  let fewFaults: Trial = { ...original, faults: original.faults.map(({ optional: _, ...entry }) => entry) };
  while (fewFaults.faults.length > 1) {
    const { faults, messages } = fewFaults;
    const fewer = await firstFailing(faults.map((_, index) => ({ messages, faults: without(faults, index) })));
    if (!fewer) break;
    fewFaults = fewer;
  }
  const { faults, messages } = fewFaults;
  const once = { messages, faults: faults.map(({ times: _times, every: _every, ...entry }) => entry) };
  const fewStrikes = (faults.some(({ times }) => times) && (await firstFailing([once]))) || fewFaults;
  const counts = countsBelow(messages);
  const smallest = (await firstFailing(counts.map((count) => ({ ...fewStrikes, messages: count })))) ?? fewStrikes;
  const trials = [
    smallest,
    { faults, messages: Math.min(messages, ROOM_TO_BE_SURE * smallest.messages) },
    faults.some(isBrokerWide) ? fewFaults : { messages, faults: repeated(faults, STRIKES_TO_BE_SURE) },
  ];
  return [...new Map(trials.map((trial) => [JSON.stringify([trial.faults, trial.messages]), trial])).values()];
}

/** 1, 2, 5, 10, 20 and so on. */
function countsBelow(limit: number): number[] {
  const decades = Array.from(String(limit), (_, power) => 10 ** power);
  return decades.flatMap((decade) => [decade, 2 * decade, 5 * decade]).filter((count) => count < limit);
}

/** A fault that followed the one that goes takes over its trigger. */
function without(faults: Entry[], index: number): Entry[] {
  const heir = (entry: Entry): Entry => (typeof entry.at === 'string' ? { ...entry, at: faults[index]!.at } : entry);
  return faults.map((entry, at) => (at === index + 1 ? heir(entry) : entry)).toSpliced(index, 1);
}
