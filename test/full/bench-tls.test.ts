import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { openBroker } from '../../src/broker/open.js';
import { withCleanup } from '../../src/system/cleanup.js';
import { reservePort } from '../../src/system/ports.js';
import { cli, folderWith } from '../support/cli.js';

test('measures over amqps, and holds the certificate to its name through an added round trip', async () => {
  const cwd = folderWith();
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=DNS:localhost'], { cwd, stdio: 'pipe' });
  await withCleanup(async (cleanup) => {
    const port = await reservePort(cleanup);
    const config = [
      `listeners.ssl.1 = 127.0.0.1:${port}`,
      `ssl_options.certfile = ${cwd}/cert.pem`,
      `ssl_options.keyfile = ${cwd}/key.pem`,
    ].join('\n');
    await openBroker(cleanup, { rabbitmq: '4.2', config });
    const bench = (flags: string) =>
      cli(['bench', 'confirms', ...`-C 200 --warmup 0s --json -s 256,64KiB ${flags}`.split(' ')], { cwd });
    for (const more of ['', ' --latency 2ms']) {
      const { json } = await bench(`--url amqps://localhost:${port} --tls-ca cert.pem${more}`);
      expect(json).toMatchObject({ verdict: 'pass', results: Array(6).fill({ messages: 200, missing: 0 }) });
    }
    for (const flags of [`--url amqps://localhost:${port}`, `--url amqps://127.0.0.1:${port} --tls-ca cert.pem`]) {
      const { code, stderr } = await bench(`${flags} --latency 2ms`);
      expect([code, stderr]).toEqual([4, expect.stringContaining('certificate')]);
    }
  });
});
