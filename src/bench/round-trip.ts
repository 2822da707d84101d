import { once } from 'node:events';
import { isIP } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import type { Endpoint } from '../amqp/endpoint.js';
import { CannotRunError } from '../model/errors.js';
import type { Cleanup } from '../system/cleanup.js';
import { Group } from '../system/group.js';
import { packagePath } from '../system/package-path.js';
import { LOOPBACK } from '../system/ports.js';

/** The same nodes, `ms` further away. The delay runs in a process of its own, so its CPU is not the client's. */
export async function withRoundTrip(cleanup: Cleanup, endpoints: Endpoint[], ms: number): Promise<Endpoint[]> {
  if (ms === 0) return endpoints;
  const plan = JSON.stringify({ ms, targets: endpoints.map(({ host, port }) => ({ host, port })) });
  const group = new Group(cleanup, process.execPath, [packagePath('dist/src/bench/round-trip-main.js'), plan], {
    env: {},
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const message = await Promise.race([once(group.child, 'message'), group.closed]);
  if (!message) throw new CannotRunError('command-failed', `Could not add latency: ${group.lastLines(5).join(' ')}`);
  const ports = message[0] as number[];
  return endpoints.map((endpoint, index) => {
    const { host } = endpoint;
    // The certificate is still held to the broker's own name.
    const tls = endpoint.tls && {
      ...endpoint.tls,
      servername: isIP(host) ? undefined : host,
      checkServerIdentity: (_: string, certificate: PeerCertificate) => checkServerIdentity(host, certificate),
    };
    return { ...endpoint, host: LOOPBACK, port: ports[index]!, tls };
  });
}
