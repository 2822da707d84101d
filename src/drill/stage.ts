import { randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import { join, resolve } from 'node:path';
import type { Shell } from '../app/process-spec.js';
import { Supervisor } from '../app/supervisor.js';
import type { Broker } from '../broker/broker.js';
import type { Stage } from '../faults/fault.js';
import { RUN_PARTS } from '../history/run-folders.js';
import type { IdTable } from '../model/id-table.js';
import { queueRoles } from '../model/queue-roles.js';
import { Declarations } from '../proxy/declarations.js';
import { idReader } from '../proxy/id-reader.js';
import type { Packet } from '../proxy/link.js';
import { Proxy } from '../proxy/proxy.js';
import { topologyOf } from '../spec/definitions.js';
import type { Cleanup } from '../system/cleanup.js';
import { reservePort } from '../system/ports.js';
import { uniqueName } from '../system/scratch.js';
import { until } from '../system/wait.js';
import type { Job } from './job.js';
import { TopologyGuard } from './topology-guard.js';
import type { Traffic } from './traffic.js';

export interface BuiltStage {
  stage: Stage;
  shell: Shell;
  /** Unique to the run: RELCHECK_RUN. */
  name: string;
  /** It must see every packet. */
  watch(packet: Packet): void;
  /** Whether this run made the queue, so that it may be emptied. */
  owns(queue: string): boolean;
}

/** Puts a workspace, a proxy and a supervisor in place for one run, with nothing started. */
export async function buildStage(
  cleanup: Cleanup,
  job: Job,
  broker: Broker,
  record: { dir: string; ids: IdTable; traffic: Traffic },
): Promise<BuiltStage> {
  const { app, rounds, listen } = job;
  const { dir, ids, traffic } = record;
  const name = uniqueName();
  const workspace = await broker.openWorkspace(cleanup);
  const objects = app.objects?.(name);
  if (objects) workspace.own(objects);
  const declarations = new Declarations();
  if (app.definitions) {
    declarations.add(topologyOf(app.definitions));
    await workspace.admin?.importDefinitions(app.definitions);
  }
  for (const queue of app.deadLetterQueues ?? []) declarations.mention(queue);

  const proxy = new Proxy(cleanup, {
    recorder: traffic,
    readId: idReader(app.id, ids),
    declarations,
    endpoints: workspace.endpoints,
    inService: () => broker.inService(),
    host: listen,
    // Beyond loopback, guest:guest would open the broker to the whole network.
    password: isLoopback(listen) ? (broker.info.external ? 'guest' : undefined) : randomBytes(12).toString('hex'),
    ownLogins: isLoopback(listen),
  });
  const env = {
    ...inheritedEnvironment(),
    ...app.variables,
    RELCHECK_DIR: resolve(dir, RUN_PARTS.app),
    RELCHECK_MESSAGES: String(rounds.count * rounds.messages),
    RELCHECK_PORT: String(await reservePort(cleanup)),
    RELCHECK_RATE: String(job.rate),
    RELCHECK_RUN: name,
  };
  const shell = { cwd: app.folder, env };
  const supervisor = new Supervisor({
    ...shell,
    cleanup,
    proxy,
    recorder: traffic,
    logFolder: join(dir, RUN_PARTS.logs),
  });
  const guard = job.scenario.faults.some(({ fault }) => fault.crashes)
    ? new TopologyGuard(broker, proxy, declarations)
    : undefined;
  const liveEndpoints: Stage['liveEndpoints'] = async () => {
    await until(Infinity, () => broker.inService().length > 0 || broker.failure() !== undefined);
    return broker.inService().map((node) => workspace.endpoints[node]!);
  };
  const stage: Stage = {
    ...{ proxy, broker, workspace, supervisor, app, liveEndpoints },
    async layout() {
      await liveEndpoints();
      const topology = (await workspace.admin?.topology()) ?? declarations.topology;
      return { topology, lanes: traffic.lanes, queues: queueRoles(topology, traffic.lanes, app.deadLetterQueues) };
    },
    queued: () => traffic.queued(),
    isFollowUp: (id) => traffic.followUps.ids.has(id),
    topologySynced: async () => guard?.synced,
  };
  const owns = (queue: string): boolean => workspace.admin !== undefined || (objects?.queues.includes(queue) ?? false);
  return { stage, shell, name, watch: (packet) => guard?.see(packet), owns };
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'));
}

/** The app gets the proxy's address, and neither the real broker's password nor a way around the proxy. */
function inheritedEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, RELCHECK_URL: undefined, AMQP_URL: undefined, AMQP_HOST: undefined, AMQP_PORT: undefined };
}
