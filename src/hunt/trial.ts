import { createHash } from 'node:crypto';
import { Document, isSeq, visit } from 'yaml';
import { FAULTS } from '../faults/all.js';
import type { Fault } from '../faults/fault.js';
import { parseDuration } from '../model/duration.js';
import type { Step } from '../model/events.js';
import { plural } from '../model/text.js';

/** One of a scenario file's `faults`, as it is written. */
export interface Entry {
  fault: string;
  process?: string;
  at: Partial<Record<Step, string>> | 'recovery' | 'healed';
  after?: string;
  times?: number;
  every?: string | number;
  for?: string;
  optional?: boolean;
  [setting: string]: unknown;
}

export interface Trial {
  faults: Entry[];
  messages: number;
}

/** The time between strikes, for an app that starts at once. */
export const QUICKEST_PACE_MS = 300;
const RESTART_MS = 5000;
/** Where a single strike lands: well into the load, with most of it still to come. */
export const USUAL_PERCENT = 30;

export function faultOf({ fault }: Pick<Entry, 'fault'>): Fault {
  return FAULTS.find(({ name }) => name === fault)!;
}

export function stepOf({ at }: Entry): Step | undefined {
  return typeof at === 'string' ? undefined : (Object.keys(at)[0] as Step);
}

export function omit(entry: Entry, ...names: string[]): Entry {
  return Object.fromEntries(Object.entries(entry).filter(([name]) => !names.includes(name))) as Entry;
}

export function percent(value: number): string {
  return `${Math.max(0.1, Number(value.toFixed(1)))}%`;
}

/** Whether every other run on the broker would feel it. */
export function isBrokerWide(entry: Pick<Entry, 'fault'>): boolean {
  const { where, withinVhost } = faultOf(entry);
  return where === 'broker' && !withinVhost;
}

/** Roughly how much longer than a run with no faults it takes. */
export function extraMs({ faults }: Trial): number {
  const own = (entry: Entry): number => {
    const { forMs } = faultOf(entry);
    const lasts = entry.for === undefined ? (forMs ?? 0) : parseDuration(entry.for)!;
    // A broker fault with no length of its own lasts as long as a boot.
    return (lasts + (isBrokerWide(entry) && forMs === 0 ? RESTART_MS : 0)) * (entry.times ?? 1);
  };
  return faults.reduce((sum, entry) => sum + own(entry), spreadMs(faults, QUICKEST_PACE_MS));
}

/** The same faults, struck several times through the load. */
export function repeated(faults: Entry[], times: number): Entry[] {
  return faults.map((entry) => {
    const step = stepOf(entry);
    if (!step) return entry;
    // The trigger may be early because its process sees only a part of the messages.
    const start = Math.min(Number.parseFloat(Object.values(entry.at)[0]!), USUAL_PERCENT);
    return { ...entry, at: { [step]: percent(start / 2) }, times, every: percent((2.5 * start) / times) };
  });
}

export function describeTrial({ faults }: Pick<Trial, 'faults'>): string {
  const describe = (entry: Entry): string => {
    const { fault, process, at, after, times, ...settings } = omit(entry, 'every', 'optional');
    const asides = Object.entries(settings).map(([name, value]) => (value === true ? name : `${name} ${value}`));
    return [
      fault,
      asides.length > 0 && `(${asides.join(', ')})`,
      process && `on ${process}`,
      after ? `${after} after` : 'at',
      at === 'healed' ? 'the heal' : (stepOf(entry) ?? at),
      times && plural(times, 'time'),
    ]
      .filter(Boolean)
      .join(' ');
  };
  return faults.map(describe).join(', and ') || 'no faults';
}

/** The trial as a scenario file. `app` is the app file, as seen from where this file lies. */
export function scenarioOf(
  trial: Trial,
  app: string | undefined,
  paceMs = QUICKEST_PACE_MS,
): { name: string; text: string } {
  const { faults, messages } = trial;
  const spread = spreadMs(faults, paceMs);
  // Each strike may count against the delivery limit of every message in hand.
  const mayPark = faults.length > 1 || faults.some((entry) => entry.times || faultOf(entry).parks);
  const document = new Document(
    {
      description: describeTrial(trial),
      app,
      messages,
      spread: spread > 0 ? `${spread}ms` : undefined,
      faults,
      allow: mayPark ? ['parked'] : undefined,
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Map: (_, node, path) => void (node.flow = isSeq(path.at(-1))),
    Seq: (_, node) => void (node.flow = node === document.get('allow')),
  });
  const text = document.toString({ lineWidth: 0 });
  const names = [...new Set(faults.map(({ fault }) => fault))].join('-') || 'no-faults';
  return { name: `${names}-${createHash('sha256').update(text).digest('hex').slice(0, 6)}`, text };
}

function spreadMs(faults: Entry[], paceMs: number): number {
  return Math.max(0, ...faults.map(({ times = 0 }) => times)) * paceMs;
}
