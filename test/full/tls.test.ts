import { expect, test } from 'vitest';
import { withCleanup } from '../../src/system/cleanup.js';
import { cli, folderWith } from '../support/cli.js';
import { startTlsBroker } from '../support/tls.js';

test('measures over amqps, and holds the certificate to its name through an added round trip', async () => {
  const cwd = folderWith();
  await withCleanup(async (cleanup) => {
    const port = await startTlsBroker(cleanup, cwd);
    const bench = (flags: string) =>
      cli(['bench', 'confirms', ...`-C 200 --warmup 0s --json -s 256,64KiB ${flags}`.split(' ')], { cwd });
    for (const more of ['', ' --latency 2ms']) {
      const { json } = await bench(`--url amqps://localhost:${port} --tls-ca cert.pem${more}`);
      expect(json).toMatchObject({ verdict: 'pass', results: Array(6).fill({ messages: 200, missing: 0 }) });
    }
    const pipeline = `bench pipeline --mode async -C 100 --warmup 0s --json --url amqps://localhost:${port} --tls-ca cert.pem`;
    expect((await cli(pipeline.split(' '), { cwd })).json).toMatchObject({
      verdict: 'pass',
      results: [{ messages: 100 }],
    });
    for (const flags of [`--url amqps://localhost:${port}`, `--url amqps://127.0.0.1:${port} --tls-ca cert.pem`]) {
      const { code, stderr } = await bench(`${flags} --latency 2ms`);
      expect([code, stderr]).toEqual([4, expect.stringContaining('certificate')]);
    }
  });
});

test('drills over amqps with a client certificate, and is refused without one', async () => {
  const cwd = folderWith();
  await withCleanup(async (cleanup) => {
    const port = await startTlsBroker(cleanup, cwd, { clientCertificates: true });
    const chaos = (more: string) =>
      cli(`chaos lost-acks unroutable --json --url amqps://localhost:${port} --tls-ca cert.pem${more}`.split(' '), {
        cwd,
      });
    expect((await chaos(' --tls-cert client.pem --tls-key client-key.pem')).json).toMatchObject({
      verdict: 'pass',
      runs: Array(2).fill({ counts: { applied: 1000 } }),
    });
    expect(await chaos('')).toMatchObject({ code: 4, stderr: expect.stringMatching(/certificate/) });
  });
});
