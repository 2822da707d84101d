import { closeSync, openSync, writeSync } from 'node:fs';

const MAX_BYTES = 16 * 2 ** 20;

/** A process's output, in the run's folder. A flood is cut off, so that it cannot fill the disk. */
export class OutputLog {
  private room = MAX_BYTES;
  private readonly descriptor: number;

  constructor(readonly path: string) {
    this.descriptor = openSync(path, 'a', 0o600);
  }

  write(chunk: Buffer): void {
    if (this.room <= 0) return;
    this.room -= chunk.length;
    writeSync(this.descriptor, chunk);
    if (this.room <= 0)
      writeSync(this.descriptor, `\n[relcheck keeps only the first ${MAX_BYTES / 2 ** 20} MiB of output]\n`);
  }

  close(): void {
    this.room = 0;
    closeSync(this.descriptor);
  }
}
