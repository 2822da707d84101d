export const NO_ID = -1;

const MAX_BYTES = 2 ** 32 - 1;
/** A table with no more slots than this stays in the processor's cache. */
const CACHED_SLOTS = 1 << 16;

/** A copy of `array` with room for `length` items, or `array` itself if it has the room. */
export function grown<T extends Uint8Array | Uint32Array | Float32Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * Gives each distinct id a number, counting from 0. Ids are compared byte for byte, never by hash alone.
 * They stay bytes in one buffer, since millions of strings in a Map cost three times the memory and the time.
 */
export class IdTable {
  size = 0;
  private bytes: Buffer = Buffer.allocUnsafe(1 << 16);
  private view: DataView = viewOf(this.bytes);
  private scratch: Buffer = Buffer.allocUnsafe(1 << 10);
  private scratchView: DataView = viewOf(this.scratch);
  private offsets: Uint32Array = new Uint32Array(1 << 10);
  /** Pairs of hash and number + 1, by open addressing. */
  private slots: Int32Array = new Int32Array(1 << 12);
  private hashes: Int32Array = new Int32Array();
  private isClosed = false;

  add(source: Uint8Array, start: number, end: number): number {
    const scratch = this.scratchFor(end - start);
    for (let at = start; at < end; at++) scratch[at - start] = source[at]!;
    return this.fromScratch(end - start, !this.isClosed);
  }

  addText(id: string): number {
    return this.fromScratch(this.scratchFor(id.length * 3).write(id), !this.isClosed);
  }

  /** NO_ID if the table does not have it. */
  find(id: string): number {
    return this.fromScratch(this.scratchFor(id.length * 3).write(id), false);
  }

  /**
   * Adds the ids that lie between each pair of `bounds`, and puts their numbers in `numbers`. In a large table a
   * look-up waits for memory three times, so each step is first taken for all of them, and those waits overlap.
   */
  addMany(source: DataView, bounds: Int32Array, count: number, numbers: Int32Array): void {
    if (this.hashes.length < count) this.hashes = new Int32Array(count);
    const { hashes, slots, offsets, bytes } = this;
    for (let n = 0; n < count; n++) hashes[n] = hashOf(source, bounds[2 * n]!, bounds[2 * n + 1]!);
    if (slots.length > CACHED_SLOTS) {
      const mask = slots.length - 2;
      for (let n = 0; n < count; n++) numbers[n] = slots[((hashes[n]! << 1) & mask) + 1]!;
      for (let n = 0; n < count; n++) {
        let slot = (hashes[n]! << 1) & mask;
        while (slots[slot + 1] !== 0 && slots[slot] !== hashes[n]) slot = (slot + 2) & mask;
        numbers[n] = slots[slot + 1]!;
      }
      for (let n = 0; n < count; n++) numbers[n] = offsets[numbers[n]!]! >>> 1;
      for (let n = 0; n < count; n++) {
        const end = 2 * numbers[n]!;
        if (end > 32) numbers[n] = bytes[end - 1]! + bytes[end - 32]!;
      }
    }
    const mayAdd = !this.isClosed;
    for (let n = 0; n < count; n++)
      numbers[n] = this.numberOf(source, bounds[2 * n]!, bounds[2 * n + 1]!, hashes[n]!, mayAdd);
  }

  /** From now on every other id is NO_ID, and none is added. Looking for a few ids among millions is then quick. */
  closeOn(kept: IdSet): void {
    this.isClosed = true;
    this.slots = new Int32Array(2 ** Math.max(12, Math.ceil(Math.log2(3 * kept.size + 1))));
    for (const id of kept) put(this.slots, hashOf(this.view, this.offsets[id]!, this.offsets[id + 1]!), id + 1);
  }

  text(id: number): string {
    return this.bytes.toString('utf8', this.offsets[id], this.offsets[id + 1]);
  }

  /** The ids numbered `from` and up: their bytes end to end, and the length of each. */
  export(from: number): { bytes: Buffer; lengths: Uint32Array } {
    const { offsets, size } = this;
    const lengths = new Uint32Array(size - from).map((_, index) => offsets[from + index + 1]! - offsets[from + index]!);
    return { bytes: this.bytes.subarray(offsets[from], offsets[size]), lengths };
  }

  import(bytes: Uint8Array, lengths: Uint32Array): void {
    let start = 0;
    for (const length of lengths) this.add(bytes, start, (start += length));
  }

  private scratchFor(length: number): Buffer {
    if (length > this.scratch.length) this.scratchView = viewOf((this.scratch = Buffer.allocUnsafe(length)));
    return this.scratch;
  }

  private fromScratch(length: number, mayAdd: boolean): number {
    return this.numberOf(this.scratchView, 0, length, hashOf(this.scratchView, 0, length), mayAdd);
  }

  private numberOf(source: DataView, start: number, end: number, hash: number, mayAdd: boolean): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] === hash && this.equals(slots[slot + 1]! - 1, source, start, end)) return slots[slot + 1]! - 1;
    }
    if (!mayAdd) return NO_ID;
    this.append(source, start, end);
    slots[slot] = hash;
    slots[slot + 1] = this.size;
    if (this.size * 3 > slots.length) this.spread();
    return this.size - 1;
  }

  private equals(id: number, source: DataView, at: number, end: number): boolean {
    const { view } = this;
    let own = this.offsets[id]!;
    if (this.offsets[id + 1]! - own !== end - at) return false;
    for (; at + 4 <= end; at += 4, own += 4) if (view.getInt32(own, true) !== source.getInt32(at, true)) return false;
    for (; at < end; at++, own++) if (view.getUint8(own) !== source.getUint8(at)) return false;
    return true;
  }

  private append(source: DataView, at: number, end: number): void {
    let used = this.offsets[this.size]!;
    if (used + end - at > this.bytes.length) this.makeRoom(used, used + end - at);
    const { view } = this;
    for (; at + 4 <= end; at += 4, used += 4) view.setInt32(used, source.getInt32(at, true), true);
    for (; at < end; at++, used++) view.setUint8(used, source.getUint8(at));
    if (this.size + 2 > this.offsets.length) this.offsets = grown(this.offsets, this.size + 2);
    this.offsets[++this.size] = used;
  }

  /** Room that is not yet written to takes no memory, while each move holds two copies for a time. */
  private makeRoom(used: number, needed: number): void {
    if (needed > MAX_BYTES) throw new Error('the ids come to more than 4 GiB');
    const larger = Buffer.allocUnsafe(Math.min(Math.max(4 * this.bytes.length, needed), MAX_BYTES));
    this.bytes.copy(larger, 0, 0, used);
    this.view = viewOf((this.bytes = larger));
  }

  private spread(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(old.length * 2));
    for (let from = 0; from < old.length; from += 2) if (old[from + 1] !== 0) put(slots, old[from]!, old[from + 1]!);
  }
}

function put(slots: Int32Array, hash: number, entry: number): void {
  const mask = slots.length - 2;
  let slot = (hash << 1) & mask;
  while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
  slots[slot] = hash;
  slots[slot + 1] = entry;
}

function hashOf(source: DataView, at: number, end: number): number {
  let hash = end - at;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ source.getInt32(at, true), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ source.getUint8(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

/** A set of id numbers. */
export class IdSet {
  size = 0;
  private members: Uint8Array = new Uint8Array(256);

  static of(ids: Iterable<number>): IdSet {
    const set = new IdSet();
    for (const id of ids) set.add(id);
    return set;
  }

  /** True if the id is new to the set. */
  add(id: number): boolean {
    if (id === NO_ID || this.has(id)) return false;
    this.members = grown(this.members, id + 1);
    this.members[id] = 1;
    this.size++;
    return true;
  }

  has(id: number): boolean {
    return this.members[id] === 1;
  }

  *[Symbol.iterator](): Iterator<number> {
    for (let id = this.members.indexOf(1); id !== -1; id = this.members.indexOf(1, id + 1)) yield id;
  }
}
