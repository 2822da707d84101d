import { type Entry, isBrokerWide, omit, repeated, type Trial } from './trial.js';

/** Gives the first of the candidates that fails as the original did. */
export type FirstFailing = (candidates: Trial[]) => Promise<Trial | undefined>;

const STRIKES_TO_BE_SURE = 10;
const MESSAGES_FOR_THEM = 100;

/**
 * The smallest trial that still fails, and then surer ones, in case it won a race by luck. If it needs traffic around
 * it, one of the `standIns` may show the same with a single message, and so every time.
 */
export async function shrink(original: Trial, firstFailing: FirstFailing, standIns: Trial[] = []): Promise<Trial[]> {
  const fewFaults = await withFewestFaults(original, firstFailing);
  const { faults, messages } = fewFaults;
  const once = { messages, faults: faults.map((entry) => omit(entry, 'times', 'every')) };
  const fewStrikes = (faults.some(({ times }) => times) && (await firstFailing([once]))) || fewFaults;
  const counts = countsBelow(messages).filter((count) => fewStrikes.faults.every(({ times = 0 }) => count > times));
  const sized = counts.map((count) => ({ ...fewStrikes, messages: count }));
  const candidates = [
    ...sized.filter((trial) => !mayBeRace(trial)),
    ...standIns.map((trial) => ({ ...trial, messages: 1 })),
    ...sized.filter(mayBeRace),
  ];
  let smallest = (await firstFailing(candidates)) ?? fewStrikes;
  // The faults may have no part in it: an app that sends only full batches fails with few messages in any case.
  if (await firstFailing([{ faults: [], messages: smallest.messages }])) {
    const calm = await firstFailing([{ faults: [], messages }]);
    if (calm) return [calm];
    smallest = fewStrikes;
  }
  const surer = faults.some(isBrokerWide) ? faults : repeated(faults, STRIKES_TO_BE_SURE);
  const room = Math.min(messages, Math.max(MESSAGES_FOR_THEM, smallest.messages));
  const trials = [smallest, { faults: surer, messages: room }, { faults: surer, messages }, fewFaults];
  return [...new Map(trials.map((trial) => [JSON.stringify([trial.faults, trial.messages]), trial])).values()];
}

/** What needs traffic around it may depend on timing. */
export function mayBeRace({ messages }: Trial): boolean {
  return messages > 2;
}

async function withFewestFaults({ faults, messages }: Trial, firstFailing: FirstFailing): Promise<Trial> {
  const fewer =
    faults.length > 1 && (await firstFailing(faults.map((_, index) => ({ messages, faults: without(faults, index) }))));
  return fewer
    ? withFewestFaults(fewer, firstFailing)
    : { messages, faults: faults.map((entry) => omit(entry, 'optional')) };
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
