import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Cleanup } from '../../src/system/cleanup.js';
import { Group } from '../../src/system/group.js';
import { LOOPBACK, reservePort } from '../../src/system/ports.js';
import { scratchFolder } from '../../src/system/scratch.js';
import { until } from '../../src/system/wait.js';
import { condaBin } from './conda-tools.js';

/** A private kube-apiserver and its etcd, on loopback. Gives a function that sends it a request. */
export async function startApiServer(cleanup: Cleanup) {
  const [etcdBin, kubeBin] = [await condaBin('etcd', '3.4'), await condaBin('kubernetes-server', '1.34')];
  const cwd = scratchFolder(cleanup);
  const port = await reservePort(cleanup);
  const [clients, peers] = [await reservePort(cleanup), await reservePort(cleanup)].map(
    (own) => `http://${LOOPBACK}:${own}`,
  );
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(cwd, 'accounts.key'), privateKey.export({ type: 'pkcs8', format: 'pem' }));
  writeFileSync(join(cwd, 'tokens.csv'), `${token},test,test,system:masters\n`);
  const start = (file: string, flags: object) =>
    new Group(
      cleanup,
      file,
      Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      { cwd, env: {} },
    );
  const etcd = start(join(etcdBin, 'etcd'), {
    'data-dir': 'etcd',
    'listen-client-urls': clients,
    'advertise-client-urls': clients,
    'listen-peer-urls': peers,
    'initial-advertise-peer-urls': peers,
    'initial-cluster': `default=${peers}`,
  });
  const server = start(join(kubeBin, 'kube-apiserver'), {
    'etcd-servers': clients,
    'bind-address': LOOPBACK,
    'advertise-address': LOOPBACK,
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'cert-dir': 'certs',
    'token-auth-file': 'tokens.csv',
    'service-account-issuer': `https://${LOOPBACK}:${port}`,
    'service-account-key-file': 'accounts.key',
    'service-account-signing-key-file': 'accounts.key',
    'service-cluster-ip-range': '10.0.0.0/24',
  });

  function send(path: string, yaml?: string) {
    return new Promise<{ status?: number; warning?: unknown; body: string }>((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/yaml' };
      const ca = readFileSync(join(cwd, 'certs/apiserver.crt'));
      request({ host: LOOPBACK, port, path, method: yaml ? 'POST' : 'GET', headers, ca, agent: false }, (answer) => {
        const {
          statusCode: status,
          headers: { warning },
        } = answer;
        text(answer).then((body) => resolve({ status, warning, body }), reject);
      })
        .on('error', reject)
        .end(yaml);
    });
  }
  const isReady = () =>
    send('/readyz').then(
      ({ status }) => status === 200,
      () => false,
    );
  const hasDied = () => [etcd, server].some(({ child }) => child.exitCode !== null);
  await until(120_000, async () => hasDied() || (await isReady()), 200);
  if (!(await isReady())) throw new Error([...etcd.lastLines(10), ...server.lastLines(10)].join('\n'));
  return send;
}
