import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '../../amqp/connection.js';
import { type Outcome, type Outgoing, Publisher } from '../../amqp/publisher.js';
import type { Policies } from '../policies.js';
import type { PipelineSettings } from '../settings.js';
import { ORDER_PLACED } from '../topology.js';
import type { Outbox, OutboxRow, Result } from './outbox.js';

const CONFIRM_TIMEOUT_MS = 2000;
const MAX_REFUSALS = 50;
const BACKOFF_MS = { first: 20, longest: 500 };

type RowMessage = Outgoing & { row: OutboxRow };

/** Moves the outbox's rows to the broker. A row is sent only when the broker has confirmed it and not returned it. */
export class Relay {
  private readonly inFlight = new Set<OutboxRow>();
  private readonly results: Result[] = [];
  private sweptAt = Date.now();
  private wake = (): void => {};

  constructor(
    private readonly outbox: Outbox,
    private readonly exchange: string,
    private readonly settings: PipelineSettings,
    private readonly policies: Policies,
  ) {
    // What an earlier relay was sending may or may not have arrived. Sending it again is safe, as consumers deduplicate.
    policies.sweep(outbox, Infinity);
  }

  /** Relays until the channel closes, or until `isFinished` and nothing is left. */
  async run(connection: Connection, isFinished: () => boolean): Promise<'drained' | 'closed'> {
    const publisher = await Publisher.open<RowMessage>(connection, {
      mode: this.policies.confirmMode,
      limit: this.settings.relayBatch,
      timeoutMs: CONFIRM_TIMEOUT_MS,
      onOutcome: ({ row }, outcome) => this.record(row, outcome),
    });
    while (publisher.isOpen) {
      // More of the same would only pile up behind a broker that has blocked us.
      const room = connection.blocked ? 0 : Math.min(publisher.room, this.settings.commitBatch);
      const rows = this.outbox.advance(this.results.splice(0, this.settings.commitBatch), room);
      for (const row of rows) {
        this.inFlight.add(row);
        publisher.publish(this.messageOf(row));
      }
      this.sweepNowAndThen();
      if (rows.length > 0 || this.results.length > 0) await nextTurn();
      else if (this.inFlight.size === 0 && isFinished() && this.outbox.isDrained()) {
        await publisher.close();
        return 'drained';
      } else await Promise.race([sleep(this.settings.pollMs), new Promise<void>((resolve) => (this.wake = resolve))]);
    }
    this.outbox.advance(this.results.splice(0), 0);
    return 'closed';
  }

  private messageOf(row: OutboxRow): RowMessage {
    const { persistent } = this.policies;
    const options = {
      persistent,
      mandatory: true,
      messageId: this.policies.messageId(row),
      correlationId: row.orderId,
    };
    return { row, exchange: this.exchange, routingKey: ORDER_PLACED, body: Buffer.from(row.body), options };
  }

  private record(confirmed: OutboxRow, outcome: Outcome): void {
    const row = this.policies.rowOf(confirmed, this.inFlight);
    this.inFlight.delete(row);
    if (this.results.length === 0) this.wake();
    if (this.policies.isSent(outcome)) return void this.results.push({ row, status: 'sent', dueAt: 0 });
    // An outage is not the row's fault, so only a refusal counts towards the cap.
    if (outcome === 'nacked' || outcome === 'returned') row.refusals++;
    const delay = Math.min(BACKOFF_MS.first * 2 ** row.refusals, BACKOFF_MS.longest);
    this.results.push({ row, status: row.refusals < MAX_REFUSALS ? 'pending' : 'failed', dueAt: Date.now() + delay });
  }

  private sweepNowAndThen(): void {
    if (Date.now() - this.sweptAt < 5 * CONFIRM_TIMEOUT_MS) return;
    this.policies.sweep(this.outbox, this.sweptAt);
    this.sweptAt = Date.now();
  }
}
