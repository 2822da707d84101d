import { createServer, type Socket } from 'node:net';
import type { Cleanup } from '../../system/cleanup.js';
import { listen } from '../../system/ports.js';

const REQUEST = { names: 110, alive: 120, portPlease: 122 };

/**
 * The part of Erlang's port mapper that a node needs. A real epmd would outlive the run, and serving each node its own
 * lets us answer a look-up of a peer with the port of a relay. Gives the port that it listens on.
 */
export async function serveEpmd(cleanup: Cleanup, portOf: (name: string) => number | undefined): Promise<number> {
  const sockets = new Set<Socket>();
  let creation = 3;
  const server = createServer((socket) => {
    sockets.add(socket);
    let received = Buffer.alloc(0);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
    socket.on('data', (chunk) => {
      received = Buffer.concat([received, chunk]);
      if (received.length < 3 || received.length < 2 + received.readUInt16BE(0)) return;
      // A registration lasts as long as its socket. A new creation number tells a restarted node from its old self.
      if (received[2] === REQUEST.alive) socket.write(Buffer.concat([Buffer.of(118, 0), uint(++creation, 4)]));
      else if (received[2] === REQUEST.names) socket.end(uint(socket.localPort!, 4));
      else if (received[2] === REQUEST.portPlease) socket.end(portReply(received.subarray(3), portOf));
      else socket.destroy();
    });
  });
  cleanup.defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return listen(server);
}

function portReply(name: Buffer, portOf: (name: string) => number | undefined): Buffer {
  const port = portOf(name.toString());
  if (port === undefined) return Buffer.of(119, 1);
  const normalNodeOverTcpVersions5To6 = Buffer.of(77, 0, 0, 6, 0, 5);
  return Buffer.concat([
    Buffer.of(119, 0),
    uint(port, 2),
    normalNodeOverTcpVersions5To6,
    uint(name.length, 2),
    name,
    uint(0, 2),
  ]);
}

function uint(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}
