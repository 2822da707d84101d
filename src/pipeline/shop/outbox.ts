import type { Database } from '../database.js';
import type { Order } from '../order.js';

export interface OutboxRow {
  number: number;
  orderId: string;
  body: string;
  /** How often the broker has refused it. */
  refusals: number;
}

export interface Result {
  row: OutboxRow;
  status: 'sent' | 'pending' | 'failed';
  /** For a pending row: not before this time. */
  dueAt: number;
}

/** Rows go pending → sending → sent, or back to pending, or to failed. */
export interface Outbox {
  /** Call it inside the transaction that makes the order. */
  add(order: Order): void;
  /** In one commit, records results and moves up to `limit` due rows to sending. */
  advance(results: Result[], limit: number): OutboxRow[];
  /** Puts rows back that a relay took and never finished. */
  sweep(claimedBefore: number): void;
  isDrained(): boolean;
}

export const OUTBOX_SCHEMA = `
  create table if not exists outbox (
    number integer primary key, order_id text not null, body text not null,
    status text not null default 'pending', refusals integer not null default 0, due_at integer not null default 0
  );
  create index if not exists outbox_unsent on outbox (number) where status <> 'sent';
`;

/** `due_at` is when a pending row may be tried, and when a sending row was claimed. */
export function durableOutbox(database: Database): Outbox {
  const insert = database.prepare('insert into outbox (order_id, body) values (?, ?)');
  const due = database.prepare<[number, number], OutboxRow>(`
    select number, order_id as orderId, body, refusals from outbox
    where status <> 'sent' and status = 'pending' and due_at <= ? order by number limit ?`);
  const claim = database.prepare(
    `update outbox set status = 'sending', due_at = ? where number in (select value from json_each(?))`,
  );
  const markSent = database.prepare(
    `update outbox set status = 'sent' where number in (select value from json_each(?))`,
  );
  const putBack = database.prepare('update outbox set status = ?, refusals = ?, due_at = ? where number = ?');
  const sweep = database.prepare(
    `update outbox set status = 'pending' where status <> 'sent' and status = 'sending' and due_at < ?`,
  );
  const unsent = database.prepare(`select 1 from outbox where status <> 'sent' and status <> 'failed' limit 1`);
  const numbers = (rows: OutboxRow[]): string => `[${rows.map(({ number }) => number).join()}]`;
  return {
    add: (order) => void insert.run(order.id, JSON.stringify(order)),
    advance: database.transaction((results: Result[], limit: number) => {
      const sent: OutboxRow[] = [];
      for (const { row, status, dueAt } of results) {
        if (status === 'sent') sent.push(row);
        else putBack.run(status, row.refusals, dueAt, row.number);
      }
      if (sent.length > 0) markSent.run(numbers(sent));
      const rows = limit > 0 ? due.all(Date.now(), limit) : [];
      if (rows.length > 0) claim.run(Date.now(), numbers(rows));
      return rows;
    }).immediate,
    sweep: (claimedBefore) => void sweep.run(claimedBefore),
    isDrained: () => unsent.get() === undefined,
  };
}
