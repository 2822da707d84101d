import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, vi } from 'vitest';
import { withConnection } from '../../src/amqp/connection.js';
import { parseEndpoint } from '../../src/amqp/endpoint.js';
import { Network } from '../../src/broker/sandbox/network.js';
import { configureNode } from '../../src/broker/sandbox/node-config.js';
import { getRabbit } from '../../src/install/rabbitmq.js';
import { SILENT } from '../../src/model/progress.js';
import { shellQuote } from '../../src/model/text.js';
import { Cleanup } from '../../src/system/cleanup.js';
import { reservePort } from '../../src/system/ports.js';
import { MARK_VARIABLE } from '../../src/system/processes.js';
import { scratchFolder } from '../../src/system/scratch.js';
import { PATIENTLY } from './leftovers.js';

export const PASSWORD = 'hunter2-of-production';

export const answers = (url: string) => withConnection([parseEndpoint(url)], async () => true, 1000).catch(() => false);

/** A broker as a user has one: started, stopped and killed by shell commands, and unknown to relcheck. */
export function useOwnBroker(nodes = 1) {
  const cleanup = new Cleanup();
  const own = { urls: [] as string[], control: {} as Record<string, string>, flags: [] as string[] };
  beforeAll(async () => {
    const install = await getRabbit({ version: '4.2' }, SILENT);
    const root = scratchFolder(cleanup);
    const mark = randomUUID();
    cleanup.own({ kind: 'processes', mark });
    const hosts = [];
    for (let number = 1; number <= nodes; number++)
      hosts.push({ shortName: `node${number}`, distributionPort: await reservePort(cleanup) });
    const { epmdPorts } = await Network.start(cleanup, hosts, true);
    const cluster = hosts.map(({ shortName }) => `${shortName}@localhost`);
    const config = `default_user = ops\ndefault_pass = ${PASSWORD}\ndefault_vhost = prod`;
    for (const [index, { shortName, distributionPort }] of hosts.entries()) {
      const folder = join(root, shortName);
      mkdirSync(folder);
      const plan = {
        name: cluster[index]!,
        folder,
        amqpPort: await reservePort(cleanup),
        distributionPort,
        epmdPort: epmdPorts[index]!,
      };
      const env = { ...configureNode(install, { ...plan, cluster, cookie: mark, config }), [MARK_VARIABLE]: mark };
      const words = [...Object.entries(env).map((pair) => pair.join('=')), install.script].map(shellQuote);
      writeFileSync(
        join(folder, 'start'),
        `cd "$(dirname "$0")"; setsid env -i ${words.join(' ')} >out 2>&1 </dev/null & echo $! >pid`,
      );
      own.urls.push(`amqp://ops:${PASSWORD}@127.0.0.1:${plan.amqpPort}/prod`);
    }
    const node = `'${root}'/node$RELCHECK_NODE`;
    const signal = (name: string) => `kill -${name} $(cat ${node}/pid)`;
    const gone = `while grep -qs RABBITMQ /proc/$(cat ${node}/pid)/environ; do sleep 0.05; done`;
    own.control = {
      kill: `${signal('KILL')}; ${gone}`,
      stop: `${signal('TERM')}; ${gone}`,
      start: `sh ${node}/start`,
      pause: signal('STOP'),
      resume: signal('CONT'),
    };
    own.flags = Object.entries(own.control).flatMap(([action, command]) => [`--${action}-cmd`, command]);
    for (const index of hosts.keys())
      execFileSync('sh', ['-c', own.control.start!], { env: { ...process.env, RELCHECK_NODE: `${index + 1}` } });
    for (const url of own.urls) await vi.waitUntil(() => answers(url), PATIENTLY);
  });
  afterAll(() => cleanup.close());
  return own;
}
