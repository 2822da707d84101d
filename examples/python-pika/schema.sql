drop table if exists outbox, orders;
create table orders (id uuid primary key, total integer not null);
create table outbox (order_id uuid primary key references orders, body text not null, sent boolean not null default false);
