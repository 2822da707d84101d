// A message's properties as they are on the wire: a word of flags, then each one that is present. Decoding and
// encoding them again would round 64-bit numbers, change the width of others, and mangle text that is not UTF-8.
import { PROPERTY } from '../amqp/content.js';
import { shortString, unsigned } from '../amqp/fields.js';

const SHORT_STRING = -1;
const LONG = -4;
/** In wire order. A negative size is that of a length prefix. */
const PROPERTY_SIZES = [-1, -1, LONG, 1, 1, -1, -1, -1, -1, 8, -1, -1, -1, -1];
const USER_ID = 11;
// prettier-ignore
const VALUE_SIZES: Record<string, number> = {
  V: 0, t: 1, b: 1, B: 1, s: 2, u: 2, I: 4, i: 4, f: 4, D: 5, l: 8, L: 8, d: 8, T: 8, S: LONG, x: LONG, A: LONG, F: LONG,
};

export interface Edit {
  /** A header's new name, or null to remove it. */
  headers: Map<string, string | null>;
  /** Removes the user_id property, and keeps its value in this header. */
  userIdHeader?: string;
}

/** Makes the edit, and leaves every other byte as it is. */
export function editProperties(raw: Buffer, edit: Edit): Buffer {
  const properties = split(raw);
  const userId = edit.userIdHeader === undefined ? undefined : properties[USER_ID];
  const entries = entriesOf(properties[PROPERTY.headers]).flatMap(({ key, value }) => {
    const name = key.toString('latin1', 1);
    const renamed = edit.headers.get(name);
    if (renamed === null || (userId && name === edit.userIdHeader)) return [];
    return [renamed === undefined ? key : shortString(renamed), value];
  });
  if (userId) {
    entries.push(shortString(edit.userIdHeader!), Buffer.from('S'), withLength(userId.subarray(1)));
    properties[USER_ID] = undefined;
  }
  properties[PROPERTY.headers] = withLength(Buffer.concat(entries));
  const flags = properties.reduce((word, property, index) => (property ? word | flagOf(index) : word), 0);
  return Buffer.concat([unsigned(flags, 2), ...properties.filter((property) => property !== undefined)]);
}

function split(raw: Buffer): (Buffer | undefined)[] {
  let at = 2;
  return PROPERTY_SIZES.map((size, index) =>
    raw.readUInt16BE() & flagOf(index) ? raw.subarray(at, (at = endOf(raw, at, size))) : undefined,
  );
}

function entriesOf(table: Buffer = Buffer.alloc(0)): { key: Buffer; value: Buffer }[] {
  const entries = [];
  for (let at = 4; at < table.length;) {
    const key = table.subarray(at, (at = endOf(table, at, SHORT_STRING)));
    const size = VALUE_SIZES[String.fromCharCode(table[at]!)]!;
    entries.push({ key, value: table.subarray(at, (at = endOf(table, at + 1, size))) });
  }
  return entries;
}

function endOf(bytes: Buffer, at: number, size: number): number {
  return size >= 0 ? at + size : at - size + bytes.readUIntBE(at, -size);
}

function flagOf(index: number): number {
  return 0x8000 >> index;
}

function withLength(bytes: Buffer): Buffer {
  return Buffer.concat([unsigned(bytes.length, 4), bytes]);
}
