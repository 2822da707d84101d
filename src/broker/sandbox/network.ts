import type { Cleanup } from '../../system/cleanup.js';
import { serveEpmd } from './epmd.js';
import { type LinkState, Relay } from './relay.js';

export interface Host {
  /** The part of the node's name before the @. */
  shortName: string;
  distributionPort: number;
}

/** What lies between the nodes of a sandbox: each finds the others only through relays of ours. */
export class Network {
  readonly epmdPorts: number[] = [];
  private readonly relays: { from: number; to: number; relay: Relay }[] = [];

  static async start(cleanup: Cleanup, hosts: Host[], direct = false): Promise<Network> {
    const network = new Network();
    for (const from of hosts.keys()) {
      const ports = new Map<string, number>();
      for (const [to, { shortName, distributionPort }] of hosts.entries()) {
        const relay = direct || to === from ? undefined : await Relay.start(cleanup, distributionPort);
        if (relay) network.relays.push({ from, to, relay });
        ports.set(shortName, relay?.port ?? distributionPort);
      }
      network.epmdPorts.push(await serveEpmd(cleanup, (name) => ports.get(name)));
    }
    return network;
  }

  /** Sets the links between `side` and the rest, both ways, and brings all others up. */
  split(side: number[], state: LinkState): void {
    for (const { from, to, relay } of this.relays) relay.set(side.includes(from) === side.includes(to) ? 'up' : state);
  }
}
