import type { ConfirmMode, Outcome } from '../amqp/publisher.js';
import type { Order } from './order.js';
import type { Dedup } from './points/dedup.js';
import type { Effect } from './points/job.js';
import type { PipelineSettings } from './settings.js';
import type { Outbox, OutboxRow } from './shop/outbox.js';
import type { Store } from './shop/store.js';
import type { Arguments } from './topology.js';

/** The decisions that make the pipeline safe. A flaw is one or two of them made wrongly. */
export interface Policies {
  queueType: string;
  workQueue(args: Arguments): Arguments;
  /** In seconds. */
  heartbeat: number;

  outbox(durable: Outbox): Outbox;
  checkOut(orders: Order[], store: Store, outbox: Outbox): void | Promise<void>;
  sweep(outbox: Outbox, claimedBefore: number): void;
  confirmMode: ConfirmMode;
  persistent: boolean;
  messageId(row: OutboxRow): string;
  isSent(outcome: Outcome): boolean;
  /** Which of the rows in flight an outcome is for. */
  rowOf(confirmed: OutboxRow, inFlight: Set<OutboxRow>): OutboxRow;
  reopensChannel: boolean;

  autoAck: boolean;
  applyOnce(dedup: Dedup, effect: Effect): Dedup['applyOnce'];
  maxAttempts: number;
  resubscribes: boolean;
}

export function correctPolicies({ queueType, confirmMode }: PipelineSettings): Policies {
  return {
    queueType,
    workQueue: (args) => args,
    heartbeat: 2,

    outbox: (durable) => durable,
    checkOut: (orders, store, outbox) => void store.place(orders, (order) => outbox.add(order)),
    sweep: (outbox, claimedBefore) => outbox.sweep(claimedBefore),
    confirmMode,
    persistent: true,
    messageId: (row) => row.orderId,
    isSent: (outcome) => outcome === 'confirmed',
    rowOf: (confirmed) => confirmed,
    reopensChannel: true,

    autoAck: false,
    applyOnce: (dedup) => dedup.applyOnce,
    maxAttempts: 3,
    resubscribes: true,
  };
}
