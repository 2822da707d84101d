import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RabbitInstall } from '../../install/rabbitmq.js';
import { CannotRunError } from '../../model/errors.js';
import type { BrokerInfo } from '../../model/topology.js';
import type { Cleanup } from '../../system/cleanup.js';
import { LOOPBACK, reservePort } from '../../system/ports.js';
import { scratchFolder } from '../../system/scratch.js';
import { until, within } from '../../system/wait.js';
import type { Broker, NodeAction, SandboxControls, Workspace } from '../broker.js';
import type { BrokerOptions } from '../options.js';
import { Disk } from './disk.js';
import { type Host, Network } from './network.js';
import { dataFolder } from './node-config.js';
import { SandboxNode } from './node.js';
import { Vhost } from './vhost.js';

const CLUSTER_TIMEOUT_MS = 90_000;
const RUNNING_NODES = `case rabbit:is_running() andalso rabbit_networking:node_listeners(node()) =/= [] of
  true -> length([N || N <- [node() | nodes()], rpc:call(N, rabbit, is_running, [], 1000) =:= true]); false -> 0 end`;
/** With Khepri there is no Mnesia, and nothing that can stay split. */
const IS_SPLIT = `(catch rabbit_khepri:is_enabled()) =/= true andalso
  lists:any(fun(N) -> not lists:member(N, mnesia:system_info(running_db_nodes)) end, nodes())`;
const ALARMS = {
  memory: {
    get: 'vm_memory_monitor:get_vm_memory_high_watermark',
    set: 'vm_memory_monitor:set_vm_memory_high_watermark',
    raised: '{absolute, 1}',
  },
  disk: {
    get: 'rabbit_disk_monitor:get_disk_free_limit',
    set: 'rabbit_disk_monitor:set_disk_free_limit',
    raised: '1 bsl 60',
  },
};

/** A real RabbitMQ node or cluster that belongs to this process, on loopback, in a folder of its own. */
export class Sandbox implements Broker, SandboxControls {
  readonly sandbox: SandboxControls = this;
  private split: { minority: number[]; clients: 'majority' | 'minority' } | undefined;
  private lastIsolated: number[] = [];

  private constructor(
    readonly info: BrokerInfo,
    private readonly nodes: SandboxNode[],
    private readonly network: Network,
  ) {}

  static async start(cleanup: Cleanup, install: RabbitInstall, options: BrokerOptions): Promise<Sandbox> {
    const root = scratchFolder(cleanup);
    const hosts: Host[] = [];
    for (let number = 1; number <= (options.nodes ?? 1); number++) {
      hosts.push({ shortName: `node${number}`, distributionPort: await reservePort(cleanup) });
    }
    const network = await Network.start(cleanup, hosts, options.directLinks);
    const cluster = hosts.map(({ shortName }) => `${shortName}@localhost`);
    const shared = { cluster, cookie: randomBytes(24).toString('hex'), config: options.config };
    const nodes: SandboxNode[] = [];
    for (const [index, { shortName, distributionPort }] of hosts.entries()) {
      const folder = join(root, shortName);
      mkdirSync(folder);
      const disk = options.powerSwitch ? await Disk.create(cleanup, dataFolder(folder)) : undefined;
      const ports = { distributionPort, amqpPort: await reservePort(cleanup), epmdPort: network.epmdPorts[index]! };
      nodes.push(new SandboxNode(cleanup, install, { ...shared, ...ports, name: cluster[index]!, folder }, disk));
    }
    const sandbox = new Sandbox({ version: install.version, nodes: nodes.length }, nodes, network);
    await Promise.all(nodes.map((node) => node.start()));
    await sandbox.whole();
    return sandbox;
  }

  async openWorkspace(cleanup: Cleanup): Promise<Workspace> {
    const login = { host: LOOPBACK, username: 'guest', password: 'guest', vhost: '/' };
    const vhost = new Vhost({
      nodeNames: this.nodes.map(({ plan }) => plan.name),
      endpoints: this.nodes.map(({ plan }) => ({ ...login, port: plan.amqpPort })),
      evaluate: (expressions) => this.anyNode().evaluate(expressions),
    });
    await vhost.create();
    // Nothing waits for this: the vhost only takes up room, and it goes with the sandbox anyway.
    cleanup.defer(() => void vhost.delete().catch(() => {}));
    return vhost;
  }

  inService(): number[] {
    const { split } = this;
    const onSide = [...this.nodes.keys()].filter(
      (node) => !split || split.minority.includes(node) === (split.clients === 'minority'),
    );
    const up = onSide.filter((node) => this.nodes[node]!.state === 'up');
    return up.length > 0 ? up : onSide.filter((node) => this.nodes[node]!.state === 'paused');
  }

  get isPartitioned(): boolean {
    return this.split !== undefined;
  }

  can(): boolean {
    return true;
  }

  async act(action: NodeAction, node: number): Promise<void> {
    await this.nodes[node]![action]();
  }

  async checkpoint(): Promise<void> {
    await this.onEachNode('[catch dets:sync(T) || T <- dets:all()], catch disk_log:sync(latest_log), true');
    for (const { disk } of this.nodes) await disk?.sync();
  }

  failure(): string | undefined {
    return this.nodes.find((node) => node.failure)?.failure;
  }

  async setAlarm(resource: 'memory' | 'disk', raised: boolean): Promise<void> {
    const { get, set, raised: limit } = ALARMS[resource];
    await this.onEachNode(`Usual = persistent_term:get({relcheck, ${resource}}, ${get}()),
      persistent_term:put({relcheck, ${resource}}, Usual), ${set}(${raised ? limit : 'Usual'}), true`);
    const inForce = `lists:member({{resource_limit, ${resource}, node()}, []}, rabbit_alarm:get_alarms())`;
    if (raised && !(await until(15_000, () => this.anyNode().evaluate(inForce), 2))) {
      throw new CannotRunError('broker-failed', `RabbitMQ did not raise its ${resource} alarm.`);
    }
  }

  partition(minority: number[], links: 'reset' | 'silent', clients: 'majority' | 'minority'): void {
    this.split = { minority, clients };
    this.lastIsolated = minority;
    this.network.split(minority, links);
  }

  async healPartition(): Promise<void> {
    this.network.split([], 'up');
    try {
      await this.whole();
      // Links that return just as they are given up on leave Mnesia split for good. An operator restarts the lone side.
      if (!(await this.onEachNode<boolean>(IS_SPLIT)).includes(true)) return;
      for (const action of ['stop', 'start'] as const)
        await Promise.all(this.split!.minority.map((node) => this.act(action, node)));
      await this.whole();
    } finally {
      this.split = undefined;
    }
  }

  async cutPower(node: number): Promise<void> {
    await this.nodes[node]!.kill();
    await this.nodes[node]!.disk!.dropUnsynced();
  }

  /** Waits until every node that is up sees all the others. */
  private async whole(): Promise<void> {
    const sawAll = async (): Promise<boolean> => {
      const counts = await within(
        5000,
        this.onEachNode<number>(RUNNING_NODES).catch(() => undefined),
      );
      return counts?.every((count) => count >= counts.length) ?? false;
    };
    if (!(await until(CLUSTER_TIMEOUT_MS, sawAll, 100))) {
      throw new CannotRunError('broker-failed', `The cluster's nodes did not join in ${CLUSTER_TIMEOUT_MS / 1000}s.`);
    }
  }

  private onEachNode<T>(expressions: string): Promise<T[]> {
    return Promise.all(this.nodes.filter(({ state }) => state === 'up').map((node) => node.evaluate<T>(expressions)));
  }

  private anyNode(): SandboxNode {
    const up = this.nodes.filter(({ state }, index) => state === 'up' && !this.split?.minority.includes(index));
    // A node that has just rejoined takes seconds to learn who leads each queue.
    const node = up.find((each) => !this.lastIsolated.includes(this.nodes.indexOf(each))) ?? up[0];
    if (!node) throw new CannotRunError('broker-failed', this.failure() ?? 'No node of the broker is up.');
    return node;
  }
}
