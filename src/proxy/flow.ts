import type { Socket } from 'node:net';
import { CommandReader } from '../amqp/command-reader.js';
import type { Command } from '../amqp/frames.js';

export interface FlowEvents {
  /** Before a run of commands that arrived together. */
  arrival(): void;
  command(command: Command): void;
  failure(error: unknown): void;
  /** The source has closed, and all that it sent has been passed on. */
  finished(): void;
}

/** One direction of a connection. It reads no faster than the other end takes what it writes. */
export class Flow {
  private readonly reader = new CommandReader();
  private holds = 0;
  private inTransit = 0;
  private pumping = false;
  private sourceState: 'open' | 'closed' | 'finished' = 'open';
  /** Commands that lie side by side in one buffer go out as one write, with no copy. */
  private run: { buffer: Buffer; start: number; end: number } | undefined;

  constructor(
    private readonly source: Socket,
    private readonly target: Socket,
    private readonly events: FlowEvents,
  ) {
    source.on('data', (chunk: Buffer) => this.receive(chunk));
    for (const event of ['end', 'close']) {
      source.on(event, () => {
        if (this.sourceState === 'open') this.sourceState = 'closed';
        this.pump();
      });
    }
    target.on('drain', () => this.pump()).on('close', () => this.pump());
  }

  receive(chunk: Buffer): void {
    this.reader.push(chunk);
    this.pump();
  }

  write({ buffer, start, end }: Command): void {
    if (this.run?.buffer === buffer && this.run.end === start) this.run.end = end;
    else {
      if (this.run) this.writeRun();
      else {
        this.target.cork();
        if (!this.pumping) queueMicrotask(() => this.flush());
      }
      this.run = { buffer, start, end };
    }
  }

  flush(): void {
    if (!this.run) return;
    this.writeRun();
    this.run = undefined;
    this.target.uncork();
  }

  /** Stops reading after the present command, until the result is called. */
  hold(): () => void {
    this.holds++;
    return () => {
      this.holds--;
      this.pump();
    };
  }

  /** Marks a command as on its way, so that a close does not overtake it. Call the result once it is written. */
  carry(): () => void {
    this.inTransit++;
    return () => {
      if (--this.inTransit === 0) this.pump();
    };
  }

  private writeRun(): void {
    const { buffer, start, end } = this.run!;
    if (this.target.writable) this.target.write(buffer.subarray(start, end));
  }

  private pump(): void {
    if (this.pumping) return;
    this.pumping = true;
    try {
      this.events.arrival();
      for (let command; this.holds === 0 && (command = this.reader.next());) this.events.command(command);
    } catch (error) {
      this.events.failure(error);
    }
    this.pumping = false;
    this.flush();
    if (this.holds > 0 || this.target.writableNeedDrain) this.source.pause();
    else this.source.resume();
    if (this.sourceState === 'closed' && this.holds === 0 && this.inTransit === 0) {
      this.sourceState = 'finished';
      this.events.finished();
    }
  }
}
