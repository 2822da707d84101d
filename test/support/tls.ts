import { execFileSync } from 'node:child_process';
import { openBroker } from '../../src/broker/open.js';
import type { Cleanup } from '../../src/system/cleanup.js';
import { reservePort } from '../../src/system/ports.js';

/** Writes cert.pem and key.pem for localhost into `cwd`, and gives the amqps port of a broker that uses them. */
export async function startTlsBroker(cleanup: Cleanup, cwd: string, { clientCertificates = false } = {}) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=DNS:localhost'], { cwd, stdio: 'pipe' });
  const port = await reservePort(cleanup);
  const config = [
    `listeners.ssl.1 = 127.0.0.1:${port}`,
    `ssl_options.certfile = ${cwd}/cert.pem`,
    `ssl_options.keyfile = ${cwd}/key.pem`,
  ];
  if (clientCertificates) {
    const client =
      'req -x509 -newkey rsa:2048 -nodes -keyout client-key.pem -out client.pem -subj /CN=client -CA cert.pem -CAkey key.pem';
    execFileSync('openssl', [...client.split(' '), '-addext', 'basicConstraints=CA:false'], { cwd, stdio: 'pipe' });
    config.push(
      `ssl_options.cacertfile = ${cwd}/cert.pem`,
      'ssl_options.verify = verify_peer',
      'ssl_options.fail_if_no_peer_cert = true',
    );
  }
  await openBroker(cleanup, { rabbitmq: '4.2', config: config.join('\n') });
  return port;
}
