export const NO_ID = -1;

/** A copy of `array` with room for `length` items, or `array` itself if it has the room. */
export function grown<T extends Uint8Array | Uint32Array | Float32Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

/**
 * Gives each distinct id a number, counting from 0. Ids are compared byte for byte, never by hash alone.
 * They stay bytes in one buffer, since millions of strings in a Map cost three times the memory and the time.
 */
export class IdTable {
  size = 0;
  private bytes: Buffer = Buffer.allocUnsafe(1 << 16);
  private scratch: Buffer = Buffer.allocUnsafe(1 << 10);
  private offsets: Uint32Array = new Uint32Array(1 << 10);
  /** Pairs of hash and number + 1, by open addressing. */
  private slots: Int32Array = new Int32Array(1 << 12);

  add(source: Uint8Array, start: number, end: number, ifNew: 'add' | 'leave' = 'add'): number {
    let hash = 0x811c9dc5;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ source[at]!, 0x01000193);
    hash ^= hash >>> 15;
    const { slots } = this;
    const mask = slots.length - 2;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] === hash && this.equals(slots[slot + 1]! - 1, source, start, end)) return slots[slot + 1]! - 1;
    }
    if (ifNew === 'leave') return NO_ID;
    this.append(source, start, end);
    slots[slot] = hash;
    slots[slot + 1] = this.size;
    if (this.size * 3 > slots.length) this.spread();
    return this.size - 1;
  }

  addText(id: string): number {
    if (id.length * 3 > this.scratch.length) this.scratch = Buffer.allocUnsafe(id.length * 3);
    return this.add(this.scratch, 0, this.scratch.write(id));
  }

  /** NO_ID if the table does not have it. */
  find(id: string): number {
    return this.add(Buffer.from(id), 0, Buffer.byteLength(id), 'leave');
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

  private equals(id: number, source: Uint8Array, start: number, end: number): boolean {
    const { bytes } = this;
    let own = this.offsets[id]!;
    if (this.offsets[id + 1]! - own !== end - start) return false;
    for (let at = start; at < end; at++) if (bytes[own++] !== source[at]) return false;
    return true;
  }

  private append(source: Uint8Array, start: number, end: number): void {
    let used = this.offsets[this.size]!;
    if (used + end - start > this.bytes.length) {
      const larger = Buffer.allocUnsafe(2 * (used + end - start));
      this.bytes.copy(larger, 0, 0, used);
      this.bytes = larger;
    }
    const { bytes } = this;
    for (let at = start; at < end; at++) bytes[used++] = source[at]!;
    this.offsets = grown(this.offsets, this.size + 2);
    this.offsets[++this.size] = used;
  }

  private spread(): void {
    const old = this.slots;
    const slots = (this.slots = new Int32Array(old.length * 2));
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from]! << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from]!;
      slots[slot + 1] = old[from + 1]!;
    }
  }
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
