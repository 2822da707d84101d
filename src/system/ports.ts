import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { CannotRunError } from '../model/errors.js';
import type { Cleanup } from './cleanup.js';

export const LOOPBACK = '127.0.0.1';

export async function listen(server: Server, port = 0, host = LOOPBACK): Promise<number> {
  await once(server.listen(port, host), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function canListenOn(host: string): Promise<boolean> {
  const probe = createServer();
  const port = await listen(probe, 0, host).catch(() => undefined);
  probe.close();
  return port !== undefined;
}

/**
 * A TCP port that stays ours while its listener is down. It lies below the range that outgoing connections draw from,
 * and holding the UDP port of the same number keeps other relcheck processes off it.
 */
export async function reservePort(cleanup: Cleanup): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(16_000, 32_000);
    const claim = createSocket('udp4');
    const probe = createServer();
    try {
      await once(claim.bind(port, LOOPBACK), 'listening');
      await listen(probe, port);
      await once(probe.close(), 'close');
      cleanup.defer(() => claim.close());
      return port;
    } catch {
      claim.close();
    }
  }
  throw new CannotRunError('no-port', `Found no free port on ${LOOPBACK}.`);
}
