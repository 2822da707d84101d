import type { Socket } from 'node:net';
import { CONNECT_TIMEOUT_MS, type LedgerKind } from './ledger.js';

const SCHEME = /^(mysql|mariadb):/i;

export const mysql: LedgerKind = {
  takes: ({ url }) => SCHEME.test(url ?? ''),
  async read({ url, sql }, rows, { cleanup }) {
    const { createConnection } = await import('mysql2');
    const exact = { supportBigNumbers: true, bigNumberStrings: true, dateStrings: true };
    const connection = createConnection({
      uri: url!.replace(SCHEME, 'mysql:'),
      connectTimeout: CONNECT_TIMEOUT_MS,
      ...exact,
    });
    cleanup.defer(() => {
      connection.destroy();
      // That only half-closes the socket, and the server would send the rest of the result.
      (connection as unknown as { stream: Socket }).stream.destroy();
    });
    await new Promise<void>((resolve, reject) => {
      connection.on('error', reject);
      // For the session, not one transaction: DDL would commit that and go ahead.
      connection.query('set session transaction read only', (error) => {
        if (error) return reject(error);
        const query = connection.query({ sql: sql!, rowsAsArray: true });
        query.on('error', reject).on('end', resolve);
        query.on('result', (row) => {
          try {
            rows.addRow(Array.isArray(row) ? row : []);
          } catch (failure) {
            reject(failure);
          }
        });
      });
    });
  },
};
