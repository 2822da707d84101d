import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { LedgerKind } from './ledger.js';
import { expectOneColumn } from './rows.js';

const SCHEME = /^sqlite3?:(\/\/)?/i;

export const sqlite: LedgerKind = {
  takes: ({ url }) => SCHEME.test(url ?? ''),
  async read({ url, sql }, rows, { cwd }) {
    const path = resolve(cwd, url!.replace(SCHEME, ''));
    if (!existsSync(path)) throw new Error(`there is no database at ${path}`);
    const { default: Database } = await import('better-sqlite3');
    const database = new Database(path, { readonly: true, timeout: 2000 });
    try {
      const query = database.prepare(sql!);
      expectOneColumn(query.reader ? query.columns().length : 0);
      for (const value of query.pluck().safeIntegers().iterate()) rows.addValue(value);
    } finally {
      database.close();
    }
  },
};
