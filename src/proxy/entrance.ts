import { createServer, type Server, type Socket } from 'node:net';
import { foreignProtocol, PROTOCOL_HEADER } from '../amqp/frames.js';
import { listen } from '../system/ports.js';
import type { Client } from './client.js';

/** The port that one client connects to. It hands on each socket whose first bytes are AMQP 0-9-1. */
export class Entrance {
  private readonly server: Server;
  private readonly sockets = new Set<Socket>();
  private refusals = 0;
  private closed = false;

  constructor(
    readonly client: Client,
    readonly host: string,
    readonly port: number,
    private readonly events: { admit(socket: Socket, header: Buffer): void; foreign(protocol: string): void },
  ) {
    this.server = createServer({ noDelay: true, allowHalfOpen: true, highWaterMark: 1 << 18 }, (socket) =>
      this.greet(socket),
    );
  }

  async open(): Promise<void> {
    if (!this.closed && !this.server.listening) await listen(this.server, this.port, this.host);
  }

  /** Refuses connections until the result is called. */
  refuse(): () => Promise<void> {
    if (this.refusals++ === 0) this.server.close();
    return async () => {
      if (--this.refusals === 0) await this.open();
    };
  }

  close(): void {
    this.closed = true;
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private greet(socket: Socket): void {
    this.sockets.add(socket);
    socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
    const look = (): void => {
      const header = socket.read(PROTOCOL_HEADER.length) as Buffer | null;
      if (header === null) return;
      socket.off('readable', look).off('end', leave);
      const protocol = foreignProtocol(header);
      if (protocol === undefined) return this.events.admit(socket, header);
      this.events.foreign(protocol);
      socket.end(PROTOCOL_HEADER).resume();
    };
    // A script that waits for the port connects and leaves without a word.
    const leave = (): void => void socket.destroy();
    socket.on('readable', look).on('end', leave);
  }
}
