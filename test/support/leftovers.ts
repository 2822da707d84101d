import { readdirSync, readFileSync } from 'node:fs';

/** The commands of the live processes that have this text in their environment. */
export function processesWith(text: string) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const found = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`).includes(text);
      return found ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').slice(0, 200) : [];
    } catch {
      return [];
    }
  });
}

export const PATIENTLY = { timeout: 120_000, interval: 20 };
