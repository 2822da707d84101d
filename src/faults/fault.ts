import type * as z from 'zod';
import type { Endpoint } from '../amqp/endpoint.js';
import type { Dependency, ProcessSpec } from '../app/process-spec.js';
import type { Supervisor } from '../app/supervisor.js';
import type { Broker, NodeAction, Workspace } from '../broker/broker.js';
import type { Lane, Step } from '../model/events.js';
import type { QueueRole } from '../model/queue-roles.js';
import type { Topology } from '../model/topology.js';
import type { Link, Packet } from '../proxy/link.js';
import type { Interceptor, Proxy } from '../proxy/proxy.js';

/** What a fault needs of the broker. */
export type Need = NodeAction | 'sandbox' | 'cluster' | 'power-switch';

/** The parts of an app file that a fault may name. */
export interface AppParts {
  processes: ProcessSpec[];
  dependencies: Record<string, Dependency>;
  feed?: object;
}

export interface Layout {
  topology: Topology;
  queues: QueueRole[];
  lanes: Lane[];
}

/** The running drill, as a fault sees it. */
export interface Stage {
  readonly proxy: Proxy;
  readonly broker: Broker;
  readonly workspace: Workspace;
  readonly supervisor: Supervisor;
  readonly app: AppParts;
  layout(): Promise<Layout>;
  /** The nodes that can be reached now. It waits if another fault has them all down. */
  liveEndpoints(): Promise<Endpoint[]>;
  /** The ids that have been published and not yet acked. */
  queued(): number[];
  /** Whether a later stage made the id up for a message that it passes on. */
  isFollowUp(id: number): boolean;
  /** For an id that the feed made: the way to have it sent again, which tells whether the broker took it. */
  copyFromFeed?(id: number): ((stop: AbortSignal) => Promise<boolean>) | undefined;
  /** Resolves when the topology is on disk, for a fault that `crashes`. */
  topologySynced(): Promise<void>;
}

/** One firing of one fault. */
export interface Injection extends Stage {
  /** The frame that set it off, if one did. A fault with `on` always has one. */
  readonly packet: Packet | undefined;
  /** The scenario's `process`. */
  readonly process: string | undefined;
  /** The scenario's `for`, or the fault's default. */
  readonly forMs: number;
  /** How often this fault has fired before. */
  readonly turn: number;
  /** Whether the link is the app's, and of `process` if one is named. */
  covers(link: Pick<Link, 'client'>): boolean;
  /** Says that the fault is acting now. Without this call it has not fired. */
  strike(text: string): void;
  /** Counts messages as put at risk. */
  hit(ids: Iterable<number>): void;
  /** Until the fault has healed, or with `lasting` until the result is called. */
  intercept(interceptor: Interceptor, lasting?: 'lasting'): () => void;
  /** Returns early if the run ends. */
  wait(ms: number): Promise<void>;
  random(): number;
}

/** One way of using a fault that `hunt` gives trials to. Both parts are written as in a scenario file. */
export interface Probe {
  settings?: Record<string, unknown>;
  /** A second fault, without which the first does little. Unless it has an `at`, it shares the trigger. */
  partner?: { fault: string } & Record<string, unknown>;
  /** The steps that it makes sense at, best first. By default the fault's `on`, or all. */
  steps?: Step[];
  /** How likely it is to find something, where 1 is usual. */
  odds?: number;
}

export interface Fault<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  where: 'wire' | 'broker' | 'app';
  summary: string;
  options: Shape;
  /** It acts on a frame of one of these steps, before that frame is passed on. */
  on?: Step[];
  /** It starts before its triggering frame is passed on, whatever that is. */
  early?: boolean;
  /** The default of `for`. A fault without one takes no `for`. */
  forMs?: number;
  /** It stops a node with no warning. */
  crashes?: boolean;
  /** A spare replica would hide what it does to one, so under `process: each` every replica gets it. */
  everyReplica?: boolean;
  poisons?: boolean;
  /** A correct app may answer it by parking messages. */
  parks?: boolean;
  /** A broker fault that runs in other vhosts do not feel. */
  withinVhost?: boolean;
  caveat?: string;
  /** By default `hunt` tries it with its default settings. `offWire` are the processes that never reach the broker. */
  probes?(app: AppParts, offWire: ProcessSpec[]): Probe[];
  needs?(options: Options<Shape>): Need[];
  /** What it names that this app does not have. */
  lacks?(options: Options<Shape>, app: AppParts): string | undefined;
  /** Acts, and resolves once it has healed. All up to its first `await` happens at the very frame. */
  inject(injection: Injection, options: Options<Shape>): Promise<void>;
}

type Options<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export function defineFault<Shape extends z.ZodRawShape>(fault: Fault<Shape>): Fault {
  return fault as unknown as Fault;
}

/** Thrown by a fault that finds nothing in this app to act on. */
export class Moot extends Error {}
