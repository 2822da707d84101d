import { erase, type Trace } from './traces.js';
import { isDismissed, tellWarden } from './warden.js';

export interface Owned {
  update(trace: Trace): void;
  /** Erases it ahead of the stack's own time. */
  erase(): Promise<void>;
  /** Takes it off the stack, as it has gone by other means. */
  forget(): void;
}

let nextKey = 0;

/** Owns everything that a piece of work makes, and undoes it last to first. */
export class Cleanup {
  private readonly stack = new Set<() => unknown>();

  /** For what dies with this process anyway: sockets, timers, handles. */
  defer(undo: () => unknown): void {
    this.stack.add(undo);
  }

  /** For what would outlive this process. Call it before making the thing, so that no moment is uncovered. */
  own(trace: Trace): Owned {
    const key = nextKey++;
    let erasing: Promise<void> | undefined;
    const owned: Owned = {
      // A dismissed warden is erasing it already.
      update: (changed) => (isDismissed() ? undefined : tellWarden(key, (trace = changed))),
      erase: () => (erasing ??= isDismissed() ? Promise.resolve() : erase(trace).finally(owned.forget)),
      forget: () => {
        erasing ??= Promise.resolve();
        this.stack.delete(owned.erase);
        tellWarden(key);
      },
    };
    tellWarden(key, trace);
    this.stack.add(owned.erase);
    return owned;
  }

  /** Undoes everything, even past a step that fails, and then throws the first failure. */
  async close(): Promise<void> {
    const failures: unknown[] = [];
    while (this.stack.size > 0) {
      const undo = [...this.stack].pop()!;
      this.stack.delete(undo);
      try {
        await undo();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }
}

export async function withCleanup<T>(work: (cleanup: Cleanup) => Promise<T>): Promise<T> {
  const cleanup = new Cleanup();
  let result: T;
  try {
    result = await work(cleanup);
  } catch (error) {
    await cleanup.close().catch(() => {}); // The first failure is the one that explains.
    throw error;
  }
  await cleanup.close();
  return result;
}
