import { Transform, type TransformCallback } from 'node:stream';

/** Passes each chunk on after a delay, in order, and holds its writer back once `capacity` bytes are under way. */
export class DelayLine extends Transform {
  private readonly underWay: { chunk: Buffer; dueAt: number }[] = [];
  private bytes = 0;
  private timer: NodeJS.Timeout | undefined;
  private admit: TransformCallback | undefined;
  private finish: TransformCallback | undefined;

  constructor(
    private readonly delayMs: () => number,
    private readonly capacity = 1 << 22,
  ) {
    super();
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    this.underWay.push({ chunk, dueAt: performance.now() + this.delayMs() });
    this.bytes += chunk.length;
    this.admit = done;
    this.release();
  }

  override _flush(done: TransformCallback): void {
    this.finish = done;
    this.release();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearTimeout(this.timer);
    done(error);
  }

  private release(): void {
    while (this.underWay[0] && this.underWay[0].dueAt <= performance.now()) {
      const { chunk } = this.underWay.shift()!;
      this.bytes -= chunk.length;
      this.push(chunk);
    }
    if (this.underWay[0]) {
      this.timer ??= setTimeout(() => {
        this.timer = undefined;
        this.release();
      }, this.underWay[0].dueAt - performance.now());
    }
    const { admit, finish } = this;
    if (admit && this.bytes < this.capacity) {
      this.admit = undefined;
      admit();
    } else if (finish && this.bytes === 0) {
      this.finish = undefined;
      finish();
    }
  }
}
