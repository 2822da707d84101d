import type { Database } from '../database.js';
import type { Order } from '../order.js';

export const SKUS = ['kettle', 'teapot', 'mug', 'saucer'];

export const STORE_SCHEMA = `
  create table if not exists stock (sku text primary key, quantity integer not null check (quantity >= 0));
  insert or ignore into stock values ${SKUS.map((sku) => `('${sku}', 1e9)`).join(', ')};
  create table if not exists orders (
    number integer primary key, id text not null, customer integer not null, sku text not null, cents integer not null
  );
`;

/** One customer in twenty has a card that is declined, at the very end of the checkout. */
export function canPay({ customer }: Order): boolean {
  return customer % 20 !== 0;
}

/** The shop's orders and stock. */
export class Store {
  /** Places the orders, and gives those that stand. `alongside` writes in each order's own transaction. */
  readonly place: (orders: Order[], alongside: (order: Order) => void) => Order[];
  readonly placed: () => number;

  constructor(database: Database) {
    const insert = database.prepare('insert into orders (id, customer, sku, cents) values (?, ?, ?, ?)');
    const takeStock = database.prepare('update stock set quantity = quantity - 1 where sku = ?');
    const [begin, undo, end] = ['savepoint', 'rollback to', 'release'].map((verb) =>
      database.prepare(`${verb} checkout`),
    );
    const last = database.prepare<[], number>('select coalesce(max(number), 0) from orders').pluck();
    this.placed = () => last.get()!;
    // Each order is a savepoint of its own, and one commit, with its one fsync, serves them all.
    this.place = database.transaction((orders: Order[], alongside: (order: Order) => void) =>
      orders.filter((order) => {
        begin!.run();
        insert.run(order.id, order.customer, order.sku, order.cents);
        takeStock.run(order.sku);
        alongside(order);
        const paid = canPay(order);
        if (!paid) undo!.run();
        end!.run();
        return paid;
      }),
    ).immediate;
  }
}
