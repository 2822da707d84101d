import type { Socket } from 'node:net';

const SLAB_BYTES = 1 << 16;
/** From here on, handing the socket a buffer of its own costs less than copying it. */
export const COPY_BELOW_BYTES = 2048;

/** Gathers a tick's frames into a few buffers, since each buffer given to a socket costs as much as a publish. */
export class FrameWriter {
  slab: Buffer = Buffer.allocUnsafe(SLAB_BYTES);
  private sent = 0;
  private used = 0;
  private scheduled = false;

  constructor(private readonly socket: Socket) {}

  /** Gives the offset of this many bytes in `slab`, which the caller must fill at once. */
  claim(bytes: number): number {
    if (this.used + bytes > SLAB_BYTES) {
      this.flush();
      this.slab = Buffer.allocUnsafe(SLAB_BYTES);
      this.sent = this.used = 0;
    }
    if (!this.scheduled) {
      this.scheduled = true;
      process.nextTick(this.endTick);
    }
    return (this.used += bytes) - bytes;
  }

  write(bytes: Buffer): void {
    if (bytes.length >= COPY_BELOW_BYTES) return this.pass(bytes);
    const at = this.claim(bytes.length);
    this.slab.set(bytes, at);
  }

  /** Writes without a copy, after all that was gathered. */
  pass(bytes: Buffer): void {
    this.flush();
    this.send(bytes);
  }

  flush(): void {
    if (this.used > this.sent) this.send(this.slab.subarray(this.sent, this.used));
    this.sent = this.used;
  }

  private readonly endTick = (): void => {
    this.scheduled = false;
    this.flush();
  };

  private send(bytes: Buffer): void {
    if (this.socket.writable) this.socket.write(bytes);
  }
}
