import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import type { LedgerKind } from './ledger.js';

export const file: LedgerKind = {
  takes: (spec) => spec.file !== undefined,
  async read(spec, rows, { cwd }) {
    // As a path it would lose a slash, and an error would then show its password.
    if (spec.file!.includes('://')) throw new Error('its file is a URL; for a database, give { url, sql }');
    await rows.addLines(createReadStream(resolve(cwd, spec.file!), { highWaterMark: 1 << 20 }));
  },
};
