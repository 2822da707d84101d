import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import type { LedgerKind } from './ledger.js';

export const file: LedgerKind = {
  takes: (spec) => spec.file !== undefined,
  read: (spec, rows, { cwd }) => rows.addLines(createReadStream(resolve(cwd, spec.file!), { highWaterMark: 1 << 20 })),
};
