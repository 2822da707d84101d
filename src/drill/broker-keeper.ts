import type { Broker } from '../broker/broker.js';
import { openBroker } from '../broker/open.js';
import type { BrokerOptions } from '../broker/options.js';
import type { Progress } from '../model/progress.js';
import { Cleanup } from '../system/cleanup.js';

/** Keeps one broker warm from run to run, for as long as the runs ask for the same kind. */
export class BrokerKeeper {
  private kept: { kind: string; broker: Broker } | undefined;
  private readonly cleanup = new Cleanup();

  constructor(owner: Cleanup) {
    owner.defer(() => this.cleanup.close());
  }

  async get(options: BrokerOptions, progress: Progress): Promise<Broker> {
    const kind = JSON.stringify(options);
    if (this.kept?.kind === kind) return this.kept.broker;
    await this.drop();
    this.kept = { kind, broker: await openBroker(this.cleanup, options, progress) };
    return this.kept.broker;
  }

  async drop(): Promise<void> {
    this.kept = undefined;
    await this.cleanup.close();
  }
}
