import { expect, test } from 'vitest';
import type { LedgerSpec } from '../../src/ledger/ledger.js';
import { readLedger } from '../../src/ledger/read.js';
import { IdTable } from '../../src/model/id-table.js';

const read = (spec: LedgerSpec, timeoutMs?: number) =>
  readLedger({ place: 'applied', name: '', ...spec }, new IdTable(), { cwd: '.', env: process.env }, timeoutMs);

test('gives up on a command whose child keeps its output open', async () => {
  const { ids, error } = await read({ command: 'echo a; sleep 3600 &' }, 300);
  expect([ids.length, error]).toEqual([0, 'its list did not end in 300ms']);
});

test('shows no password of a URL that is given as a file', async () => {
  const { error } = await read({ file: 'postgres://app:hunter2@localhost/shop' });
  expect(error).toBe('its file is a URL; for a database, give { url, sql }');
});
