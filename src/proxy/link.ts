import type { Socket } from 'node:net';
import type { Endpoint } from '../amqp/endpoint.js';
import { FrameError } from '../amqp/command-reader.js';
import { type Command, METHOD } from '../amqp/frames.js';
import type { Client } from './client.js';
import { Flow, type FlowEvents } from './flow.js';
import { understandsCancel, withLogin, withVhost } from './login.js';
import { idsOf, type Reading } from './reading.js';
import { type Observers, Session } from './session.js';

/** A command on its way through the proxy. */
export interface Packet extends Reading {
  link: Link;
  toBroker: boolean;
}

export interface LinkOptions extends Observers {
  number: number;
  client: Client;
  clientSocket: Socket;
  brokerSocket: Socket;
  node: number;
  endpoint: Endpoint;
  password?: string;
  ownLogins?: boolean;
  route(packet: Packet): void;
  onClose(link: Link): void;
}

const CLOSE_GRACE_MS = 5000;

/** One connection of a client, and the one to the broker that stands for it. */
export class Link {
  readonly client: Client;
  readonly node: number;
  readonly session: Session;
  readonly up: Flow;
  readonly down: Flow;
  isOpen = true;
  /** A fault is about to end it, so no other need aim at it. */
  doomed = false;
  /** Not even the broker's close gets through to the client. */
  silent = false;
  understandsCancel = false;

  constructor(private readonly options: LinkOptions) {
    const { client, clientSocket, brokerSocket } = options;
    this.client = client;
    this.node = options.node;
    this.session = new Session(client, options.number, options);
    this.up = new Flow(clientSocket, brokerSocket, this.events(true));
    this.down = new Flow(brokerSocket, clientSocket, this.events(false));
  }

  /** The ids that await a confirm or an ack on it. */
  inFlight(): number[] {
    return idsOf({ entries: this.session.inFlight() });
  }

  flowOf({ toBroker }: Packet): Flow {
    return toBroker ? this.up : this.down;
  }

  /** The last stop of a packet. */
  forward(packet: Packet): void {
    if (!this.isOpen) return;
    this.flowOf(packet).write(packet.command);
    if (!packet.toBroker) this.record(packet);
  }

  /** Sends what has been forwarded so far, and then a TCP reset. */
  reset(cause: string): void {
    this.up.flush();
    this.down.flush();
    this.close(cause);
    const { clientSocket, brokerSocket } = this.options;
    if (clientSocket.writable) clientSocket.resetAndDestroy();
    else clientSocket.destroy();
    brokerSocket.destroy();
  }

  /** Ends the broker's half, and leaves the client with a socket that will never speak again. */
  strand(cause: string): void {
    this.silent = true;
    this.close(cause);
    this.options.brokerSocket.destroy();
  }

  private events(toBroker: boolean): FlowEvents {
    return {
      arrival: () => void (this.session.now = performance.now()),
      command: (command) => this.receive(command, toBroker),
      failure: (error) => {
        if (!(error instanceof FrameError || error instanceof RangeError)) throw error;
        const text = `${toBroker ? this.client.process : 'the broker'} sent broken AMQP: ${error.message}`;
        // A broker would end such a connection too, so it is the app's doing and the run goes on.
        this.client.complaint = text;
        this.reset(text);
      },
      finished: () => this.finish(toBroker),
    };
  }

  private receive(command: Command, toBroker: boolean): void {
    if (!this.isOpen) return;
    if (command.method === METHOD.startOk) {
      this.understandsCancel = understandsCancel(command);
      const { endpoint, password, ownLogins } = this.options;
      // A broker trusts guest from loopback, where the proxy may be. With no password it refuses a stranger for us.
      command =
        withLogin(command, endpoint, password) ??
        (ownLogins ? command : withLogin(command, { ...endpoint, password: '' })!);
    } else if (command.method === METHOD.open) command = withVhost(command, this.options.endpoint);
    const { step, event, entries } = toBroker ? this.session.fromClient(command) : this.session.fromBroker(command);
    const packet = { command, step, event, entries, link: this, toBroker };
    if (toBroker) this.record(packet);
    this.options.route(packet);
  }

  private record({ event, entries }: Reading): void {
    if (event !== undefined) for (const { id, lane } of entries) this.options.recorder.event(event, id, lane);
  }

  private finish(byClient: boolean): void {
    const { clientSocket, brokerSocket } = this.options;
    if (!byClient && this.silent) return;
    this.close(byClient ? 'the client went away' : 'the broker went away');
    // A destroy with unread replies would send a reset, and the other end could lose what it has not yet read.
    const other = byClient ? brokerSocket : clientSocket;
    (byClient ? clientSocket : brokerSocket).destroy();
    other.end();
    setTimeout(() => other.destroy(), CLOSE_GRACE_MS).unref();
  }

  private close(cause: string): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.session.end(cause);
    this.options.onClose(this);
  }
}
