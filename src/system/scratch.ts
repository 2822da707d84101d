import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Cleanup } from './cleanup.js';

export function uniqueName(): string {
  return randomBytes(5).toString('hex');
}

/** A private folder that goes with the stack. /tmp is often in memory, where fsync is free and figures would lie. */
export function scratchFolder(cleanup: Cleanup): string {
  const parent = process.env.TMPDIR || (existsSync('/var/tmp') ? '/var/tmp' : '/tmp');
  const path = join(parent, `relcheck-${uniqueName()}`);
  cleanup.own({ kind: 'folder', path });
  mkdirSync(path, { mode: 0o700 });
  return path;
}
