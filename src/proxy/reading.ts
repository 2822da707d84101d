import { unsigned } from '../amqp/fields.js';
import { ARGUMENTS_AT, type Command, METHOD, withArguments } from '../amqp/frames.js';
import type { EventKind, Step } from '../model/events.js';
import { NO_ID } from '../model/id-table.js';

/** One message on one channel. */
export interface Entry {
  /** Its sequence number or its delivery tag; 0 where it has none. */
  tag: number;
  id: number;
  lane: number;
}

/** A command, and what it means. */
export interface Reading {
  command: Command;
  step: Step | undefined;
  /** What to record for each entry. */
  event: EventKind | undefined;
  /** A cumulative ack or confirm has several. */
  entries: readonly Entry[];
}

const NO_ENTRIES: readonly Entry[] = [];

export function plain(command: Command): Reading {
  return { command, step: undefined, event: undefined, entries: NO_ENTRIES };
}

export function idsOf({ entries }: { entries: Iterable<Entry> }): number[] {
  return [...entries].map(({ id }) => id).filter((id) => id !== NO_ID);
}

/** A cumulative ack or nack as one frame for each message, which means the same. Anything else stays whole. */
export function singles<R extends Reading>(reading: R): R[] {
  const { command, entries } = reading;
  const at = command.start + ARGUMENTS_AT;
  const flags = command.buffer[at + 8]!;
  if ((command.method !== METHOD.ack && command.method !== METHOD.nack) || !(flags & 1) || entries.length === 0)
    return [reading];
  return entries.map((entry) => ({
    ...reading,
    entries: [entry],
    command: withArguments(command, at, at + 9, Buffer.concat([unsigned(entry.tag, 8), Buffer.of(flags & ~1)])),
  }));
}

/** Removes and gives the entry with this tag, or if `multiple` all up to it. Tag 0 then stands for all. */
export function takeUpTo<E extends Entry>(outstanding: Map<number, E>, tag: number, multiple: boolean): E[] {
  const taken: E[] = [];
  if (multiple) {
    for (const entry of outstanding.values()) {
      if (tag !== 0 && entry.tag > tag) break;
      taken.push(entry);
    }
  } else if (outstanding.has(tag)) taken.push(outstanding.get(tag)!);
  for (const entry of taken) outstanding.delete(entry.tag);
  return taken;
}

/** For a few bytes this loop is several times faster than a call into Buffer.compare. */
export function startsWith(buffer: Buffer, at: number, prefix: Buffer): boolean {
  for (let index = 0; index < prefix.length; index++) if (buffer[at + index] !== prefix[index]) return false;
  return true;
}
