import { EVENT } from '../model/events.js';
import type { Listing } from '../model/history.js';
import { IdSet } from '../model/id-table.js';
import { isDeadEnd, type QueueRole } from '../model/queue-roles.js';
import { formatCount, plural } from '../model/text.js';
import type { Run } from './run.js';

/** How far a run is from having settled. */
export interface Standing {
  /** What it waits for. Undefined when nothing is left. */
  waitsFor?: string;
  /** The load is over and the queues are empty, but some ids are nowhere. */
  onlyMissing?: boolean;
  /** Messages are sitting out a TTL in a retry queue. */
  ttlRunning?: boolean;
  /** How long the wire must have been still, for a standing with nothing left to be believed. */
  calmMs?: number;
  /** The ledgers' sizes, which must be the same on two looks. */
  rows?: string;
}

/** A consumer that acks first may still hold a second copy, or a message that the queues seem to account for. */
const CALM_MS = { plain: 20, withDoubt: 300 };

/** Looks at the queues and the ledgers of a run. */
export class Lookout {
  private readonly inLedger = { accepted: new IdSet(), applied: new IdSet(), parked: new IdSet() };
  private appliedPairs = 0;

  constructor(private readonly run: Run) {}

  /** The cheap questions come first, and the ledgers are read only if the answers leave it open, or `alsoLedgers`. */
  async look(alsoLedgers: boolean): Promise<Standing> {
    const queues = await this.lookAtQueues();
    const waitsFor = this.waitsForLoad() ?? queues.waitsFor;
    if (waitsFor && !alsoLedgers) return { waitsFor, ttlRunning: queues.ttlRunning };
    const listings = await this.run.books.read('pending', 'parked', 'applied', 'accepted');
    this.noteProgress(listings);
    return waitsFor ? { waitsFor, ttlRunning: queues.ttlRunning } : this.weigh(listings, queues.resting);
  }

  private waitsForLoad(): string | undefined {
    const { supervisor, feeder, schedule } = this.run;
    if (schedule.isActive) return 'a fault to heal';
    if (feeder && !feeder.isDone) return `the feed${feeder.trouble ? `, for which ${feeder.trouble}` : ''}`;
    const load = supervisor.replicas.find(({ spec, state }) => spec.load && state !== 'ended');
    return load && `the load "${load.spec.name}" to end`;
  }

  private async lookAtQueues(): Promise<Standing & { resting: (QueueRole & { depth: number })[] }> {
    const { stage } = this.run;
    if (this.run.schedule.isActive) return { resting: [] };
    try {
      const { topology, queues } = await stage.layout();
      const depths = await stage.workspace.depths(queues.map(({ name }) => name));
      const present = queues.filter(({ name }) => depths.has(name));
      // An exclusive queue on the user's broker tells nobody else its depth.
      const silent = present.find(({ name, temporary }) => !depths.get(name) && !temporary);
      const filled = present
        .map((queue) => ({ ...queue, depth: depths.get(queue.name)?.total ?? 0 }))
        .filter(({ depth }) => depth > 0);
      const moving = filled.filter(({ role, consumers }) => role === 'retry' || consumers.length > 0);
      const unacked = [...stage.proxy.links].find(({ session }) =>
        [...session.channels.values()].some(({ consuming }) => consuming.unacked.size > 0),
      );
      const waitsFor =
        (silent && `the queue ${silent.name} to answer`) ??
        (moving[0] && `${plural(moving[0].depth, 'message')} in ${moving[0].name}`) ??
        (unacked && `acks from ${unacked.client.process}`);
      // A quorum queue keeps what has expired for as long as it has nowhere to send it.
      const ttlRunning = moving.some(
        (queue) => queue.role === 'retry' && (!isDeadEnd(topology, queue) || depths.get(queue.name)!.ready > 0),
      );
      return { waitsFor, ttlRunning, resting: filled };
    } catch {
      return { waitsFor: 'the broker to answer', resting: [] };
    }
  }

  private noteProgress(listings: Listing[]): void {
    const { traffic } = this.run;
    let appliedPairs = 0;
    for (const { place, ids } of listings) {
      if (place === 'pending' || place === 'queue') continue;
      const distinct = new IdSet();
      for (const id of ids) {
        distinct.add(id);
        if (!this.inLedger[place].add(id)) continue;
        traffic.advance();
        if (place === 'accepted' && !traffic.has(id, EVENT.publish)) traffic.event(EVENT.accepted, id, 0);
        if (place === 'applied' && !traffic.has(id, EVENT.ack)) traffic.event(EVENT.applied, id, 0);
      }
      if (place === 'applied') appliedPairs += distinct.size;
    }
    if (appliedPairs > this.appliedPairs) traffic.advance();
    this.appliedPairs = Math.max(this.appliedPairs, appliedPairs);
  }

  private weigh(listings: Listing[], resting: (QueueRole & { depth: number })[]): Standing {
    const { traffic, supervisor, feeder, messages, books } = this.run;
    const at = (place: Listing['place']): Listing[] => listings.filter((listing) => listing.place === place);
    const broken = listings.find(({ error }) => error !== undefined);
    if (broken) return { waitsFor: `the ${broken.place} ledger to be readable` };
    const pending = at('pending')[0]?.ids.length;
    if (pending) return { waitsFor: `${formatCount(pending)} pending in the outbox` };
    const accepted = at('accepted')[0]!.ids;
    const hasLoad = feeder !== undefined || supervisor.replicas.some(({ spec }) => spec.load);
    if (!hasLoad && accepted.length < messages) return { waitsFor: `${formatCount(messages)} to be accepted` };

    const missing = at('applied').flatMap(({ ids }) => {
      const applied = IdSet.of(ids);
      return Array.from(accepted.filter((id) => !applied.has(id) && !this.inLedger.parked.has(id)));
    });
    // An app's own error queue has no place in the topology, and holds only what its consumer has seen.
    const allSeen = missing.every((id) => traffic.has(id, EVENT.deliver));
    const holding = resting.filter(({ role, depth }) => role === 'dead' || (allSeen && depth <= missing.length));
    if (missing.length > 0 && missing.length !== holding.reduce((sum, { depth }) => sum + depth, 0)) {
      return { waitsFor: `${plural(missing.length, 'id')} to turn up`, onlyMissing: true };
    }
    // With no outbox to look at, only time can tell whether a second copy is on its way.
    const mayResend = supervisor.replicas.some(({ client, state }) => client.published && state !== 'ended');
    if (traffic.awaitingConfirm > 0 && !books.has('pending') && mayResend)
      return { waitsFor: 'unconfirmed messages to be sent again' };
    const calmMs = missing.length > 0 || traffic.hasRepeats ? CALM_MS.withDoubt : CALM_MS.plain;
    return { calmMs, rows: listings.map(({ ids }) => ids.length).join() };
  }
}
