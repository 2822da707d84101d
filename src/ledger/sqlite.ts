import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { LedgerKind } from './ledger.js';

const SCHEME = /^sqlite3?:(\/\/)?/i;

export const sqlite: LedgerKind = {
  takes: ({ url }) => SCHEME.test(url ?? ''),
  async read({ url, sql }, rows, { cwd }) {
    const path = resolve(cwd, url!.replace(SCHEME, ''));
    if (!existsSync(path)) throw new Error(`there is no database at ${path}`);
    const { default: Database } = await import('better-sqlite3');
    const database = new Database(path, { readonly: true, timeout: 2000 });
    try {
      for (const row of database.prepare(sql!).raw().safeIntegers().iterate()) rows.addRow(row as unknown[]);
    } finally {
      database.close();
    }
  },
};
