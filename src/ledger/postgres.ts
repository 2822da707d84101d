import { CONNECT_TIMEOUT_MS, type LedgerKind, READ_TIMEOUT_MS } from './ledger.js';

const ROWS_A_FETCH = 20_000;
const AS_TEXT = { getTypeParser: () => (value: string) => value };

export const postgres: LedgerKind = {
  takes: ({ url }) => /^postgres(ql)?:/i.test(url ?? ''),
  async read({ url, sql }, rows, { cleanup }) {
    const [{ default: pg }, { default: Cursor }] = await Promise.all([import('pg'), import('pg-cursor')]);
    const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    client.on('error', () => {}); // The pending call rejects with it too.
    cleanup.defer(() => client.connection.stream.destroy());
    try {
      await client.connect();
      await client.query(`begin read only; set local statement_timeout = ${READ_TIMEOUT_MS}`);
      const cursor = client.query(new Cursor<unknown[]>(sql!, [], { rowMode: 'array', types: AS_TEXT }));
      for (let batch; (batch = await cursor.read(ROWS_A_FETCH)).length > 0;) for (const row of batch) rows.addRow(row);
    } finally {
      await client.end();
    }
  },
};
