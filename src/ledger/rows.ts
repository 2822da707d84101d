import { isUtf8 } from 'node:buffer';
import { grown, type IdTable } from '../model/id-table.js';

const MAX_ID_BYTES = 4096;
const [LF, CR, SPACE] = [0x0a, 0x0d, 0x20];

/** Collects a ledger's ids, one a row. */
export class Rows {
  private numbers: Uint32Array = new Uint32Array(1024);
  private count = 0;

  constructor(private readonly ids: IdTable) {}

  get all(): Uint32Array {
    return this.numbers.subarray(0, this.count);
  }

  /** From a query's result. */
  addRow(row: unknown[]): void {
    if (row.length !== 1) throw new Error(`the query must select one column, the id, and it selects ${row.length}`);
    this.addValue(row[0]);
  }

  addValue(value: unknown): void {
    const id = value === null ? '' : String(value).trim();
    if (id === '') throw new Error(`row ${this.count + 1} has ${value === null ? 'NULL' : 'nothing'} for its id`);
    this.push(this.ids.addText(id));
  }

  /** One id a line. Line ends of any system, blank lines, a BOM and spaces around an id make no difference. */
  async addLines(chunks: AsyncIterable<Buffer>): Promise<void> {
    let rest: Buffer = Buffer.alloc(0);
    for await (const chunk of chunks) {
      if (chunk.includes(0)) throw new Error('it holds NUL bytes, as UTF-16 does; save it as UTF-8 text');
      const bytes = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
      let start = 0;
      for (let at = rest.length; at < bytes.length; at++) {
        const byte = bytes[at]!;
        if (byte > CR || (byte !== LF && byte !== CR)) continue;
        this.addLine(bytes, start, at);
        start = at + 1;
      }
      rest = bytes.subarray(start);
      this.refuseLongId(rest.length);
    }
    this.addLine(rest, 0, rest.length);
  }

  private addLine(bytes: Buffer, start: number, end: number): void {
    if (start === end) return;
    this.refuseLongId(end - start);
    if (isPlain(bytes[start]!) && isPlain(bytes[end - 1]!)) return this.push(this.ids.add(bytes, start, end));
    const line = bytes.subarray(start, end);
    if (!isUtf8(line)) throw new Error(`id number ${this.count + 1} is not UTF-8 text; save it as UTF-8`);
    const id = line.toString().trim();
    if (id !== '') this.push(this.ids.addText(id));
  }

  private refuseLongId(bytes: number): void {
    if (bytes > MAX_ID_BYTES)
      throw new Error(`id number ${this.count + 1} is over ${MAX_ID_BYTES} bytes; expected one id a line`);
  }

  private push(id: number): void {
    this.numbers = grown(this.numbers, this.count + 1);
    this.numbers[this.count++] = id;
  }
}

function isPlain(byte: number): boolean {
  return byte > SPACE && byte < 0x80;
}
