import { isUtf8 } from 'node:buffer';
import { grown, type IdTable, NO_ID, viewOf } from '../model/id-table.js';

const MAX_ID_BYTES = 4096;
const BATCH = 256;
const LF = 0x0a;
const CR = 0x0d;
const SPACE = 0x20;

/** Collects a ledger's ids, one a row. Those that a closed table does not know are left out. */
export class Rows {
  private numbers: Uint32Array = new Uint32Array(1024);
  private kept = 0;
  private count = 0;
  /** Where the lines start and end that wait to be looked up together. */
  private readonly bounds = new Int32Array(2 * BATCH);
  private readonly found = new Int32Array(BATCH);
  private waiting = 0;
  /** Values wait as text, since making bytes of many at once is far cheaper than of each. */
  private readonly values: string[] = [];

  constructor(private readonly ids: IdTable) {}

  get all(): Uint32Array {
    this.lookUpValues();
    return this.numbers.subarray(0, this.kept);
  }

  get leftOut(): number {
    return this.count - this.all.length;
  }

  /** From a query's result. */
  addRow(row: unknown[]): void {
    expectOneColumn(row.length);
    this.addValue(row[0]);
  }

  addValue(value: unknown): void {
    this.count++;
    // Made into text, different values of these kinds would become the same id.
    if (value instanceof Object && !(value instanceof Buffer && isUtf8(value)))
      throw new Error(`row ${this.count} has an id that is not text or a number; select it as text, such as hex(id)`);
    const id = value === null ? '' : String(value).trim();
    if (id === '') throw new Error(`row ${this.count} has ${value === null ? 'NULL' : 'nothing'} for its id`);
    if (this.values.push(id) === BATCH) this.lookUpValues();
  }

  /** One id a line. Line ends of any system, blank lines, a BOM and spaces around an id make no difference. */
  async addLines(chunks: AsyncIterable<Buffer>): Promise<void> {
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of chunks) {
      if (chunk.includes(0)) throw new Error('it holds NUL bytes, as UTF-16 does; save it as UTF-8 text');
      const first = lineEnd(viewOf(chunk), 0, chunk.length);
      rest = Buffer.concat([rest, chunk.subarray(0, first)]);
      if (first < chunk.length) {
        let last = chunk.length;
        while (chunk[last - 1] !== LF && chunk[last - 1] !== CR) last--;
        this.addWholeLines(rest);
        this.addWholeLines(chunk.subarray(first, last));
        rest = Buffer.from(chunk.subarray(last));
      }
      this.refuseLongId(rest.length);
    }
    this.addWholeLines(rest);
  }

  private addWholeLines(bytes: Buffer): void {
    const view = viewOf(bytes);
    const isText = isUtf8(bytes);
    const { bounds } = this;
    for (let start = 0, end = 0, length = bytes.length; start < length; start = end + 1) {
      end = lineEnd(view, start, length);
      if (start === end) continue;
      this.refuseLongId(end - start);
      if (isText && isPlain(bytes[start]!) && isPlain(bytes[end - 1]!)) {
        this.count++;
        bounds[2 * this.waiting] = start;
        bounds[2 * this.waiting + 1] = end;
        if (++this.waiting === BATCH) this.lookUpWaiting(view);
      } else {
        this.lookUpWaiting(view);
        this.addUntidyLine(bytes.subarray(start, end));
      }
    }
    this.lookUpWaiting(view);
  }

  private addUntidyLine(line: Buffer): void {
    if (!isUtf8(line)) throw new Error(`id number ${this.count + 1} is not UTF-8 text; save it as UTF-8`);
    const id = line.toString().trim();
    if (id === '') return;
    this.count++;
    this.keep(this.ids.addText(id));
  }

  private lookUpValues(): void {
    const { values, bounds } = this;
    const text = values.join('');
    const bytes = Buffer.from(text);
    const isAscii = bytes.length === text.length;
    for (let at = 0; this.waiting < values.length; this.waiting++) {
      const value = values[this.waiting]!;
      bounds[2 * this.waiting] = at;
      bounds[2 * this.waiting + 1] = at += isAscii ? value.length : Buffer.byteLength(value);
    }
    this.lookUpWaiting(viewOf(bytes));
    values.length = 0;
  }

  private lookUpWaiting(view: DataView): void {
    const { found, waiting } = this;
    this.ids.addMany(view, this.bounds, waiting, found);
    for (let n = 0; n < waiting; n++) this.keep(found[n]!);
    this.waiting = 0;
  }

  private refuseLongId(bytes: number): void {
    if (bytes > MAX_ID_BYTES)
      throw new Error(`id number ${this.count + 1} is over ${MAX_ID_BYTES} bytes; expected one id a line`);
  }

  private keep(id: number): void {
    if (id === NO_ID) return;
    if (this.kept === this.numbers.length) this.numbers = grown(this.numbers, this.kept + 1);
    this.numbers[this.kept++] = id;
  }
}

export function expectOneColumn(columns: number): void {
  if (columns !== 1) throw new Error(`the query must select one column, the id, and it selects ${columns}`);
}

/** Where the next CR or LF is, or else `end`. */
function lineEnd(view: DataView, at: number, end: number): number {
  // Four bytes at a time, while none of them is as low as CR.
  for (; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    if (((word - 0x0e0e0e0e) & ~word & 0x80808080) !== 0) break;
  }
  while (at < end && view.getUint8(at) !== LF && view.getUint8(at) !== CR) at++;
  return at;
}

function isPlain(byte: number): boolean {
  return byte > SPACE && byte < 0x80;
}
