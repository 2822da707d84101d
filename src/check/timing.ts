import { EVENT, type Note, stateOf, visitEvents } from '../model/events.js';
import type { History } from '../model/history.js';
import { NO_ID } from '../model/id-table.js';
import type { FaultResult, RunResult } from '../model/result.js';
import type { Wire } from './wire.js';

export interface Strike {
  fault: number;
  atMs: number;
  healedAtMs: number;
  /** The processes that it cut off, and since when each has had the chance to come back. */
  disturbed: Map<string, number>;
  firstProgressMs?: number;
  slowestReturnMs: number;
  confirmGapMs?: number;
}

/** A connection that a fault has doomed may end a moment after the heal. */
const AFTERMATH_MS = 20;
const DISTURBANCES: Note['type'][] = ['disconnect', 'channel-error', 'consumer-end', 'process-end'];

export const rounded = (ms: number): number => Math.round(ms * 10) / 10;

/**
 * Recovery is from the heal to the next progress. Where the fault cut processes off it is until the last of them is
 * moving messages again, since the progress of one that it spared would hide the wait.
 */
export function faultResults(history: History, wire: Wire): FaultResult[] {
  const strikes = strikesOf(history);
  if (strikes.length > 0) time(strikes, history);
  return history.plan.faults.map(({ fault }, index) => {
    const own = strikes.filter((strike) => strike.fault === index);
    const settled = history.ending.reason === 'settled';
    const recoveries = own.flatMap(({ firstProgressMs, slowestReturnMs }) =>
      firstProgressMs === undefined && !settled ? [] : Math.max(firstProgressMs ?? 0, slowestReturnMs),
    );
    const gaps = own.flatMap(({ confirmGapMs }) => confirmGapMs ?? []);
    const longest = (values: number[]): number | undefined =>
      values.length > 0 ? rounded(values.reduce((a, b) => Math.max(a, b))) : undefined;
    return {
      fault,
      fired: own.length,
      hit: wire.hits[index]!.size,
      recoveryMs: longest(recoveries),
      confirmGapMs: longest(gaps),
    };
  });
}

export function strikesOf({ notes, ending }: History): Strike[] {
  const strikes: Strike[] = [];
  for (const note of notes) {
    if (note.type === 'strike')
      strikes.push({ ...note, healedAtMs: Infinity, disturbed: new Map(), slowestReturnMs: 0 });
    else if (note.type === 'heal') strikes[note.strike]!.healedAtMs = note.atMs;
    else if (
      DISTURBANCES.includes(note.type) &&
      'process' in note &&
      note.atMs < ending.atMs &&
      !/^the client (closed|cancelled)/.test('cause' in note ? note.cause : '')
    ) {
      for (const strike of strikes.slice(-16))
        if (note.atMs <= strike.healedAtMs + AFTERMATH_MS) strike.disturbed.set(note.process, note.atMs);
    }
  }
  return strikes;
}

function time(strikes: Strike[], { ids, lanes, events, ending }: History): void {
  const states = new Uint16Array(ids.size);
  let upcoming = 0;
  let open: Strike[] = [];
  let lastConfirmAt = 0;
  let confirming: Strike[] = [];
  visitEvents(events(), (kind, id, source, atMs) => {
    if (kind >= EVENT.hit || id === NO_ID || atMs > ending.atMs) return;
    for (; upcoming < strikes.length && strikes[upcoming]!.atMs <= atMs; upcoming++) {
      open.push(strikes[upcoming]!);
      confirming.push(strikes[upcoming]!);
    }
    const isProgress = (states[id]! & (1 << stateOf(kind))) === 0;
    states[id]! |= 1 << stateOf(kind);
    if (kind === EVENT.confirm) {
      for (const strike of confirming)
        strike.confirmGapMs = Math.max(strike.confirmGapMs ?? 0, atMs - (lastConfirmAt || strike.atMs));
      if (confirming.length > 0) confirming = confirming.filter(({ healedAtMs }) => healedAtMs > atMs);
      lastConfirmAt = atMs;
    }
    if (open.length === 0) return;
    const { process } = lanes[source]!;
    for (const strike of open) {
      const sinceHeal = atMs - strike.healedAtMs;
      if (isProgress && sinceHeal >= 0) strike.firstProgressMs ??= sinceHeal;
      if (atMs > (strike.disturbed.get(process) ?? Infinity)) {
        strike.disturbed.delete(process);
        strike.slowestReturnMs = Math.max(strike.slowestReturnMs, sinceHeal);
      }
    }
    if (open.some(isTimed)) open = open.filter((strike) => !isTimed(strike));
  });
}

function isTimed({ firstProgressMs, disturbed }: Strike): boolean {
  return firstProgressMs !== undefined && disturbed.size === 0;
}

/** How long the two ends disagreed about an id. */
export function inconsistencyWindow({ acceptedAt, appliedAt }: Wire): RunResult['windowMs'] {
  const windows = appliedAt
    .map((at, id) => (at && acceptedAt[id] ? Math.max(0, at - acceptedAt[id]!) : -1))
    .filter((ms) => ms >= 0)
    .sort();
  const at = (share: number): number => rounded(windows[Math.ceil(share * windows.length) - 1]!);
  return windows.length > 0 ? { p50: at(0.5), p99: at(0.99), max: at(1) } : undefined;
}
