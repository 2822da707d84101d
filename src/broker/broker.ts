import type { Endpoint } from '../amqp/endpoint.js';
import type { BrokerInfo, Settings, Topology } from '../model/topology.js';
import type { Cleanup } from '../system/cleanup.js';

export const NODE_ACTIONS = ['kill', 'stop', 'start', 'pause', 'resume'] as const;
export type NodeAction = (typeof NODE_ACTIONS)[number];

/** A sandbox or the user's own broker. Nodes are numbered from 0. */
export interface Broker {
  readonly info: BrokerInfo;
  /** What only a broker of our own allows. */
  readonly sandbox?: SandboxControls;
  /** A place for one run's queues: a fresh vhost in a sandbox, the URL's vhost otherwise. */
  openWorkspace(cleanup: Cleanup): Promise<Workspace>;
  /** The nodes that a load balancer would send a new client to. */
  inService(): number[];
  can(action: NodeAction): boolean;
  /** Resolves when it is done: after `start`, the node takes clients. */
  act(action: NodeAction, node: number): Promise<void>;
  /** Lets new topology reach the disk. A crash within a second of its declare can wedge a quorum queue for good. */
  checkpoint(): Promise<void>;
  /** Says what went wrong, if a node has ended without being told to. */
  failure(): string | undefined;
}

export interface SandboxControls {
  readonly isPartitioned: boolean;
  setAlarm(resource: 'memory' | 'disk', raised: boolean): Promise<void>;
  /** Cuts every link between `minority` and the other nodes, and sends new clients to one side. */
  partition(minority: number[], links: 'reset' | 'silent', clients: 'majority' | 'minority'): void;
  healPartition(): Promise<void>;
  /** Kills the node and drops all that it had not synced. */
  cutPower(node: number): Promise<void>;
}

export interface Depth {
  /** Ready, unacked, and dead letters on their way out, as far as the broker tells. */
  total: number;
  ready: number;
}

export interface Workspace {
  /** One a node. */
  readonly endpoints: Endpoint[];
  /** Present where the vhost is this run's alone. */
  readonly admin?: VhostAdmin;
  /** A queue that does not exist is left out. One that exists and will not tell, as without a leader, is undefined. */
  depths(queues: string[]): Promise<Map<string, Depth | undefined>>;
  /** Has these removed however the run ends. Call it before declaring them. */
  own(objects: { queues?: string[]; exchanges?: string[] }): void;
}

export interface VhostAdmin {
  topology(): Promise<Topology>;
  importDefinitions(definitions: object): Promise<void>;
  leaderOf(queue: string): Promise<number | undefined>;
  /** Lowers limits of these queues through an operator policy, and gives the way to lift it. */
  limit(queues: string[], settings: Settings): Promise<() => Promise<void>>;
}
