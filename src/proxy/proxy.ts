import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { Endpoint } from '../amqp/endpoint.js';
import type { Cleanup } from '../system/cleanup.js';
import { LOOPBACK, reservePort } from '../system/ports.js';
import { Client } from './client.js';
import { Entrance } from './entrance.js';
import { Link, type Packet } from './link.js';
import type { Observers } from './session.js';

export type Pass = (packet: Packet) => void;

/** How a fault steps in: it sees each packet, and passes it on, changed or not, now, later or never. */
export type Interceptor = (packet: Packet, pass: Pass) => void;

export interface ProxyOptions extends Observers {
  /** One for each node. */
  endpoints: Endpoint[];
  /** The nodes that new connections may go to. */
  inService(): number[];
  /** The address that app processes reach it on. */
  host: string;
  /** If set, only a client that gives it is logged in with the endpoint's credentials. */
  password?: string;
  /** Any other login goes to the broker as it is. Without this it is refused. */
  ownLogins?: boolean;
}

interface Stage {
  order: number;
  intercept: Interceptor;
  pass: Pass;
}

const CONNECT_TIMEOUT_MS = 5000;

/** Stands between every client and the broker, as a load balancer would, and records what passes. */
export class Proxy {
  readonly links = new Set<Link>();
  readonly entrances: Entrance[] = [];
  /** Sees each packet before any interceptor, so that one which it installs still sees that packet. */
  gate: Interceptor = (packet, pass) => pass(packet);
  private stages: Stage[] = [];
  private stagesMade = 0;
  private linksMade = 0;
  private readonly linkListeners = new Set<(link: Link) => void>();
  private readonly enter: Pass = this.passAfter(0);

  constructor(
    private readonly cleanup: Cleanup,
    private readonly options: ProxyOptions,
  ) {}

  /** Gives one replica of a process a port of its own, so that every frame has an owner. */
  async addClient(process: string, replica = 0): Promise<{ client: Client; endpoint: Endpoint }> {
    const client = new Client(process, replica);
    const host = client.isOwn ? LOOPBACK : this.options.host;
    const entrance = new Entrance(client, host, await reservePort(this.cleanup), {
      admit: (socket, header) => void this.admit(client, socket, header),
      foreign: (protocol) => {
        client.complaint = `${process} spoke ${protocol} to AMQP_PORT, where relcheck takes plain AMQP 0-9-1 only`;
      },
    });
    this.cleanup.defer(() => {
      for (const link of this.links) if (link.client === client) link.reset('the run ended');
      entrance.close();
    });
    await entrance.open();
    this.entrances.push(entrance);
    const login = { username: 'guest', password: this.options.password ?? 'guest', vhost: '/' };
    return {
      client,
      endpoint: { host: ['0.0.0.0', '::'].includes(host) ? LOOPBACK : host, port: entrance.port, ...login },
    };
  }

  /** Gives the way to take it out again. */
  intercept(intercept: Interceptor): () => void {
    const order = ++this.stagesMade;
    this.stages = [...this.stages, { order, intercept, pass: this.passAfter(order) }];
    return () => void (this.stages = this.stages.filter((stage) => stage.order !== order));
  }

  /** Calls the listener for each link that is open or opens later, until the result is called. */
  eachLink(listener: (link: Link) => void): () => void {
    for (const link of this.links) listener(link);
    this.linkListeners.add(listener);
    return () => void this.linkListeners.delete(listener);
  }

  /** Lets nothing through, either way, until the work is done. To the clients it is a moment's delay. */
  async holdWhile<T>(work: () => Promise<T>): Promise<T> {
    const releases: (() => void)[] = [];
    const stop = this.eachLink((link) => releases.push(link.up.hold(), link.down.hold()));
    try {
      return await work();
    } finally {
      stop();
      for (const release of releases) release();
    }
  }

  private passAfter(order: number): Pass {
    return (packet) => {
      for (const stage of this.stages) if (stage.order > order) return stage.intercept(packet, stage.pass);
      packet.link.forward(packet);
    };
  }

  private async admit(client: Client, clientSocket: Socket, header: Buffer): Promise<void> {
    const number = ++this.linksMade;
    client.connections++;
    const nodes = this.options.inService();
    for (const turn of nodes.keys()) {
      const node = nodes[(number + turn) % nodes.length]!;
      const endpoint = this.options.endpoints[node]!;
      const brokerSocket = await dial(endpoint);
      if (!brokerSocket) continue;
      if (clientSocket.destroyed) return void brokerSocket.destroy();
      brokerSocket.write(header);
      const link = new Link({
        ...this.options,
        ...{ number, client, clientSocket, brokerSocket, node, endpoint },
        route: (packet) => this.gate(packet, this.enter),
        onClose: (closed) => this.links.delete(closed),
      });
      this.links.add(link);
      for (const listener of this.linkListeners) listener(link);
      return;
    }
    clientSocket.resetAndDestroy();
  }
}

async function dial({ host, port, tls }: Endpoint): Promise<Socket | undefined> {
  const options = { host, port, allowHalfOpen: true, highWaterMark: 1 << 18 };
  const socket = tls ? connectTls({ ...options, ...tls, servername: isIP(host) ? undefined : host }) : connect(options);
  socket.setNoDelay().on('error', () => {});
  try {
    await once(socket, tls ? 'secureConnect' : 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    return socket;
  } catch {
    return void socket.destroy();
  }
}
