import { FrameError } from './command-reader.js';
import { ARGUMENTS_AT, type Command } from './frames.js';

export type Table = Record<string, unknown>;

/** Reads AMQP's field types, one after another. */
export class FieldReader {
  constructor(
    readonly buffer: Buffer,
    public at: number,
  ) {}

  static argumentsOf({ buffer, start }: Command): FieldReader {
    return new FieldReader(buffer, start + ARGUMENTS_AT);
  }

  skip(bytes: number): this {
    this.at += bytes;
    return this;
  }

  skipShortString(): this {
    return this.skip(1 + this.buffer[this.at]!);
  }

  skipLong(): this {
    return this.skip(4 + this.buffer.readUInt32BE(this.at));
  }

  octet(): number {
    return this.buffer[this.at++]!;
  }

  short(): number {
    return this.buffer.readUInt16BE(this.take(2));
  }

  long(): number {
    return this.buffer.readUInt32BE(this.take(4));
  }

  tag(): number {
    return this.long() * 2 ** 32 + this.long();
  }

  shortString(): string {
    const length = this.octet();
    return this.buffer.toString('utf8', this.take(length), this.at);
  }

  bytes(): Buffer {
    const length = this.long();
    return this.buffer.subarray(this.take(length), this.at);
  }

  /** A 64-bit integer that a number cannot hold exactly comes out as a bigint. */
  table(): Table {
    const entries: [string, unknown][] = [];
    for (const end = this.long() + this.at; this.at < end;) entries.push([this.shortString(), this.value()]);
    return Object.fromEntries(entries);
  }

  private array(): unknown[] {
    const values: unknown[] = [];
    for (const end = this.long() + this.at; this.at < end;) values.push(this.value());
    return values;
  }

  private value(): unknown {
    const { buffer } = this;
    const type = String.fromCharCode(this.octet());
    // prettier-ignore
    switch (type) {
      case 't': return this.octet() !== 0;
      case 'b': return buffer.readInt8(this.take(1));
      case 'B': return this.octet();
      case 's': return buffer.readInt16BE(this.take(2));
      case 'u': return this.short();
      case 'I': return buffer.readInt32BE(this.take(4));
      case 'i': return this.long();
      case 'l': case 'L': return exact(buffer.readBigInt64BE(this.take(8)));
      case 'T': return exact(buffer.readBigUInt64BE(this.take(8)));
      case 'f': return buffer.readFloatBE(this.take(4));
      case 'd': return buffer.readDoubleBE(this.take(8));
      case 'D': return 10 ** -this.octet() * this.long();
      case 'S': return this.bytes().toString();
      case 'x': return this.bytes();
      case 'A': return this.array();
      case 'F': return this.table();
      case 'V': return null;
      default: throw new FrameError(`a table holds a field of the unknown type 0x${type.charCodeAt(0).toString(16)}`);
    }
  }

  private take(bytes: number): number {
    return (this.at += bytes) - bytes;
  }
}

function exact(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

export function shortString(text: string): Buffer {
  return Buffer.concat([Buffer.of(Buffer.byteLength(text)), Buffer.from(text)]);
}

export function unsigned(value: number, bytes: 2 | 4 | 8): Buffer {
  const buffer = Buffer.alloc(8);
  buffer.writeUIntBE(value, 2, 6);
  return buffer.subarray(8 - bytes);
}

export function longString(text: string): Buffer {
  return Buffer.concat([unsigned(Buffer.byteLength(text), 4), Buffer.from(text)]);
}
