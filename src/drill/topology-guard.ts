import type { Broker } from '../broker/broker.js';
import type { Declarations } from '../proxy/declarations.js';
import type { Packet } from '../proxy/link.js';
import type { Proxy } from '../proxy/proxy.js';

/**
 * In production the topology is long on disk when a crash comes. Here it is seconds old, so it is synced when the first
 * message follows it, and only then: a sync at the crash would save messages that a real crash takes.
 */
export class TopologyGuard {
  synced: Promise<void> = Promise.resolve();
  private queuesSynced = -1;

  constructor(
    private readonly broker: Broker,
    private readonly proxy: Proxy,
    private readonly declarations: Declarations,
  ) {}

  see({ step }: Packet): void {
    if (step === undefined || this.declarations.lastingQueues === this.queuesSynced) return;
    this.queuesSynced = this.declarations.lastingQueues;
    // It fails only on a node that a fault has just taken down.
    this.synced = this.proxy.holdWhile(() => this.broker.checkpoint().catch(() => {}));
  }
}
