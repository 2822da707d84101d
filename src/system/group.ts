import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Cleanup, Owned } from './cleanup.js';
import { descendants, MARK_VARIABLE, type ProcessEntry, signal } from './processes.js';

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface GroupOptions extends SpawnOptions {
  /** The caller reads stdout, and none of it is shown in an error. */
  stdoutIsData?: boolean;
}

const TAIL_BYTES = 16_384;

export function describeExit(exit: Exit): string {
  return exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
}

/** A program and all its descendants, which end together however relcheck ends. */
export class Group {
  readonly child: ChildProcess;
  /** The first process has ended. */
  readonly exited: Promise<Exit>;
  /** So has every descendant that shared its output. */
  readonly closed: Promise<void>;
  private readonly mark = randomUUID();
  private readonly owned: Owned;
  private group: number | undefined;
  private tail: Buffer = Buffer.alloc(0);

  constructor(cleanup: Cleanup, file: string, args: string[], options: GroupOptions = {}) {
    const trace = { kind: 'processes', mark: this.mark } as const;
    this.owned = cleanup.own(trace);
    this.child = spawn(file, args, {
      stdio: ['ignore', 'pipe', 'pipe'],
      ...options,
      env: { ...(options.env ?? process.env), [MARK_VARIABLE]: this.mark },
      detached: true,
    });
    this.group = this.child.pid;
    this.owned.update({ ...trace, group: this.group });
    if (options.stdoutIsData) this.child.stderr!.on('data', (chunk: Buffer) => this.keep(chunk));
    else this.onOutput((chunk) => this.keep(chunk));
    this.closed = new Promise((resolve) => this.child.once('close', () => resolve()));
    this.exited = new Promise((resolve) => {
      this.child.once('error', (error) => {
        this.keep(Buffer.from(error.message));
        resolve({ code: 127, signal: null });
      });
      this.child.once('exit', (code, bySignal) => {
        // The number of an empty group may be given to a stranger.
        if (!this.signal(0)) {
          this.group = undefined;
          this.owned.update(trace);
        }
        resolve({ code, signal: bySignal });
      });
    });
  }

  onOutput(listener: (chunk: Buffer) => void): void {
    this.child.stdout?.on('data', listener);
    this.child.stderr?.on('data', listener);
  }

  lastLines(count: number): string[] {
    return this.tail
      .toString()
      .split(/\r?\n/)
      .filter((line) => line.trim() !== '')
      .slice(-count)
      .map((line) => line.slice(0, 400));
  }

  members(): ProcessEntry[] {
    return descendants(this.mark, this.group);
  }

  signal(name: NodeJS.Signals | 0): boolean {
    return this.group !== undefined && signal(-this.group, name);
  }

  /** The signal is sent before this returns. The promise is for the end of the last descendant. */
  async kill(): Promise<void> {
    await this.owned.erase();
    await this.exited;
    this.group = undefined;
  }

  private keep(chunk: Buffer): void {
    this.tail = Buffer.concat([this.tail, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
  }
}
