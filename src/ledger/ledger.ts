import type { Cleanup } from '../system/cleanup.js';
import type { Rows } from './rows.js';

/** Somewhere that lists ids: one of a file, a command, or a database with a query. */
export interface LedgerSpec {
  file?: string;
  command?: string;
  url?: string;
  sql?: string;
}

export interface Surroundings {
  /** The app file's folder. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  cleanup: Cleanup;
}

export interface LedgerKind {
  takes(spec: LedgerSpec): boolean;
  /**
   * Streams every id into `rows`, changing nothing at the source. Throws if the list may not be whole.
   * It may be given up on, so whatever it waits for goes on `cleanup`.
   */
  read(spec: LedgerSpec, rows: Rows, surroundings: Surroundings): Promise<void>;
}

export const CONNECT_TIMEOUT_MS = 10_000;
export const READ_TIMEOUT_MS = 300_000;
