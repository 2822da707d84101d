import { setTimeout as sleep } from 'node:timers/promises';

/** The promise's value, or undefined if it takes longer than `ms`. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([
      promise,
      new Promise<undefined>((resolve) => (timer = setTimeout(resolve, ms, undefined))),
    ]);
  } finally {
    clearTimeout(timer);
  }
}

/** Asks until the answer is true. False if `ms` pass first. */
export async function until(ms: number, condition: () => boolean | Promise<boolean>, everyMs = 10): Promise<boolean> {
  for (const deadline = performance.now() + ms; !(await condition()); await sleep(everyMs)) {
    if (performance.now() > deadline) return false;
  }
  return true;
}
