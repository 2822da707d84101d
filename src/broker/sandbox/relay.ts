import { connect, createServer, type Socket } from 'node:net';
import type { Cleanup } from '../../system/cleanup.js';
import { listen, LOOPBACK } from '../../system/ports.js';

export type LinkState = 'up' | 'reset' | 'silent';

/** The network from one node to another. */
export class Relay {
  port = 0;
  private state: LinkState = 'up';
  private readonly sockets = new Set<Socket>();

  static async start(cleanup: Cleanup, targetPort: number): Promise<Relay> {
    const relay = new Relay();
    const server = createServer({ noDelay: true }, (socket) => relay.accept(socket, targetPort));
    cleanup.defer(() => {
      server.close();
      relay.set('reset');
    });
    relay.port = await listen(server);
    return relay;
  }

  set(state: LinkState): void {
    if (state === this.state) return;
    this.state = state;
    // Bytes went missing from a silent link, so it cannot carry on when the network returns.
    for (const socket of this.sockets) {
      if (state === 'silent') socket.unpipe().resume();
      else socket.destroy();
    }
  }

  private accept(near: Socket, targetPort: number): void {
    if (this.state === 'reset') return void near.destroy();
    this.track(near);
    if (this.state === 'silent') return;
    const far = this.track(connect({ port: targetPort, host: LOOPBACK, noDelay: true }));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      from.pipe(to);
      from.on('close', () => this.state === 'up' && to.destroySoon());
    }
  }

  private track(socket: Socket): Socket {
    this.sockets.add(socket);
    return socket.on('error', () => {}).on('close', () => this.sockets.delete(socket));
  }
}
