import { type Connection, withConnection } from '../amqp/connection.js';
import { headersOf } from '../amqp/content.js';
import type { Table } from '../amqp/fields.js';
import type { Depth } from '../broker/broker.js';
import type { Stage } from '../faults/fault.js';
import { type Lane, OWN_CLIENT } from '../model/events.js';
import type { Listing } from '../model/history.js';
import { NO_ID } from '../model/id-table.js';
import { until } from '../system/wait.js';

/** What is still in a queue this long after the last message came out will not come out. */
const DRAIN_PATIENCE_MS = 2000;
const DRAIN_TIMEOUT_MS = 600_000;

type Depths = Map<string, Depth | undefined>;

/** Finds out which messages the queues hold when a run ends. */
export class QueueAudit {
  /** By queue, and then by the queue that they died in. */
  private readonly found = new Map<string, Map<string | undefined, number[]>>();
  private readonly unacked = new Map<string, number[]>();
  private before: Depths = new Map();

  constructor(
    private readonly stage: Stage,
    private readonly lanes: Lane[],
    private readonly queues: string[],
    private readonly mayConsume: (queue: string) => boolean,
  ) {}

  /** Stopping the app takes its temporary queues with it, and may push what it held over a delivery limit. */
  async beforeStop(): Promise<void> {
    for (const link of this.stage.proxy.links) {
      for (const { consuming } of link.session.channels.values()) {
        for (const { id, lane } of consuming.unacked.values()) {
          const queue = this.queueOf(lane);
          this.unacked
            .set(queue, this.unacked.get(queue) ?? [])
            .get(queue)!
            .push(id);
        }
      }
    }
    this.before = await this.depths();
  }

  async afterStop(): Promise<Listing[]> {
    let depths: Depths = new Map();
    // A temporary queue does not answer while it is going.
    const isGoing = (queue: string): boolean =>
      depths.has(queue) && !depths.get(queue) && Boolean(this.before.get(queue));
    const haveAnswered = async (): Promise<boolean> => {
      depths = await this.depths();
      return !this.queues.some(isGoing);
    };
    await until(DRAIN_PATIENCE_MS, haveAnswered, 20);
    const holds = (known: Depths): boolean =>
      [...known].some(([queue, depth]) => this.mayConsume(queue) && (depth?.total ?? 0) > 0);
    if (holds(depths) || holds(this.before))
      depths = await this.drain([...depths.keys()].filter(this.mayConsume), holds);
    return this.queues.flatMap((name) => this.listingsOf(name, depths));
  }

  private listingsOf(name: string, depths: Depths): Listing[] {
    const groups = this.found.get(name) ?? new Map<string | undefined, number[]>();
    const drained = new Set([...groups.values()].flat());
    const held = (this.unacked.get(name) ?? []).filter((id) => !drained.has(id));
    groups.set(undefined, [...(groups.get(undefined) ?? []), ...held]);
    // A queue that has gone is taken as it was last seen.
    const last = depths.has(name) ? depths : this.before;
    const hidden = Math.max(0, (last.get(name)?.total ?? 0) - held.length);
    const unavailable = last.has(name) && last.get(name) === undefined;
    return [...groups]
      .map(([diedIn, ids]): Listing => {
        const readable = Uint32Array.from(ids.filter((id) => id !== NO_ID));
        const rest = diedIn === undefined && { hidden, unavailable };
        return { place: 'queue', name, diedIn, ids: readable, unreadable: ids.length - readable.length, ...rest };
      })
      .filter((listing) => listing.ids.length > 0 || listing.unreadable || listing.hidden || listing.unavailable);
  }

  /** All queues at once, since a TTL may move a message from one to another meanwhile. Gives what is left. */
  private async drain(queues: string[], holds: (depths: Depths) => boolean): Promise<Depths> {
    const { proxy } = this.stage;
    const { client, endpoint } = await proxy.addClient(OWN_CLIENT.audit);
    let lastArrival = performance.now();
    proxy.intercept((packet, pass) => {
      if (packet.link.client === client && packet.step === 'deliver') {
        const { id, lane } = packet.entries[0]!;
        const diedIn = (headersOf(packet.command)['x-death'] as Table[] | undefined)?.[0]?.queue as string | undefined;
        const groups = this.found.get(this.queueOf(lane)) ?? new Map<string | undefined, number[]>();
        this.found.set(this.queueOf(lane), groups);
        groups
          .set(diedIn, groups.get(diedIn) ?? [])
          .get(diedIn)!
          .push(id);
        lastArrival = performance.now();
      }
      pass(packet);
    });
    let depths: Depths = new Map();
    const drainAll = async (connection: Connection): Promise<void> => {
      for (const queue of queues) {
        const channel = await connection.channel();
        await channel.prefetch(5000);
        // With acks, a queue is empty only when we have seen all that it held.
        await channel.consume(queue, (message) => message && channel.ack(message)).catch(() => {});
      }
      lastArrival = performance.now();
      let emptyLooks = 0;
      const isOver = async (): Promise<boolean> => {
        depths = await this.depths();
        emptyLooks = holds(depths) ? 0 : emptyLooks + 1;
        return emptyLooks === 2 || performance.now() - lastArrival > DRAIN_PATIENCE_MS;
      };
      await until(DRAIN_TIMEOUT_MS, isOver, 20);
    };
    await withConnection([endpoint], drainAll, DRAIN_TIMEOUT_MS);
    return depths;
  }

  private async depths(): Promise<Depths> {
    const unknown = (): Depths => new Map(this.queues.map((queue) => [queue, undefined]));
    return this.stage.workspace.depths(this.queues).catch(unknown);
  }

  private queueOf(lane: number): string {
    return (this.lanes[lane] as Lane & { queue: string }).queue;
  }
}
