import { EVENT, isBystander, visitEvents } from '../model/events.js';
import type { History } from '../model/history.js';
import { NO_ID } from '../model/id-table.js';
import type { Timeline } from '../model/run-detail.js';
import type { Facts } from './facts.js';
import { rounded, strikesOf } from './timing.js';

const STEPS = 200;
/** A share of the span, on each side, so that the lines are seen to start and to level off. */
const MARGIN = 0.04;

/** It spans the time in which anything moved: the app's start and the wait to settle would flatten the rest. */
export function timelineOf({ history, wire, classes }: Facts, steps = STEPS): Timeline | undefined {
  const confirmedAt = firstConfirms(history);
  const span = spanOf([wire.acceptedAt, confirmedAt, wire.appliedAt]);
  if (!span) return undefined;
  const faults = strikesOf(history).map(({ fault, atMs, healedAtMs }) => ({
    fault: history.plan.faults[fault]!.fault,
    fromMs: atMs,
    toMs: healedAtMs === Infinity ? Math.max(atMs, history.ending.atMs) : healedAtMs,
  }));
  const firstMs = Math.min(span.firstMs, faults[0]?.fromMs ?? Infinity);
  const lastMs = faults.reduce((last, { toMs }) => Math.max(last, toMs), span.lastMs);
  // A history's times are tenths of a millisecond, and no step may be shorter.
  const marginMs = Math.max((lastMs - firstMs) * MARGIN, steps / 10);
  const startMs = Math.max(0, firstMs - marginMs);
  const stepMs = (lastMs + marginMs - startMs) / (steps - 1);
  // An id with no time was first seen when the ledgers were read, at the end.
  const stepOf = (atMs: number): number => (atMs ? Math.ceil((atMs - startMs) / stepMs) : steps - 1);

  const [accepted, confirmed, applied] = [new Uint32Array(steps), new Uint32Array(steps), new Uint32Array(steps)];
  const windowMs = Array<number | null>(steps).fill(null);
  for (let id = 0; id < history.ids.size; id++) {
    if (!classes.accepted[id]) continue;
    const [from, to] = [wire.acceptedAt[id]!, wire.appliedAt[id]!];
    const isApplied = classes.services.every((service) => service.applied[id]);
    // Where only its effect has a time, an id was accepted by then.
    const acceptedStep = stepOf(from || to);
    accepted[acceptedStep]!++;
    if (confirmedAt[id]) confirmed[stepOf(confirmedAt[id]!)]!++;
    if (!isApplied) continue;
    const step = Math.max(acceptedStep, stepOf(to));
    applied[step]!++;
    if (from && to) windowMs[step] = Math.max(windowMs[step] ?? 0, rounded(to - from));
  }
  return {
    atMs: windowMs.map((_, step) => rounded(startMs + step * stepMs)),
    accepted: runningTotal(accepted),
    confirmed: runningTotal(confirmed),
    applied: runningTotal(applied),
    windowMs,
    faults: merged(faults, stepMs),
  };
}

/** For each id, when it was first confirmed. 0 is never. */
function firstConfirms({ ids, lanes, events }: History): Float32Array {
  const confirmedAt = new Float32Array(ids.size);
  const ignored = lanes.map(({ process }) => isBystander(process));
  visitEvents(events(), (kind, id, source, atMs) => {
    if (kind === EVENT.confirm && id !== NO_ID && !ignored[source]) confirmedAt[id] ||= atMs;
  });
  return confirmedAt;
}

function spanOf(lists: Float32Array[]): { firstMs: number; lastMs: number } | undefined {
  let [firstMs, lastMs] = [Infinity, 0];
  for (const times of lists)
    for (let id = 0; id < times.length; id++) {
      if (times[id]) firstMs = Math.min(firstMs, times[id]!);
      lastMs = Math.max(lastMs, times[id]!);
    }
  return lastMs > 0 ? { firstMs, lastMs } : undefined;
}

function runningTotal(counts: Uint32Array): number[] {
  let total = 0;
  return Array.from(counts, (count) => (total += count));
}

/** A soak has thousands of strikes, and those of one fault that are less than a step apart cannot be told apart. */
function merged(strikes: Timeline['faults'], stepMs: number): Timeline['faults'] {
  const latest = new Map<string, Timeline['faults'][number]>();
  return strikes.filter((strike) => {
    const before = latest.get(strike.fault);
    if (before && strike.fromMs - before.toMs < stepMs) before.toMs = Math.max(before.toMs, strike.toMs);
    else latest.set(strike.fault, strike);
    return latest.get(strike.fault) === strike;
  });
}
