import { setTimeout as sleep } from 'node:timers/promises';
import { withConnection } from '../amqp/connection.js';
import { describeEndpoint, type Endpoint } from '../amqp/endpoint.js';
import { CannotRunError, UsageError } from '../model/errors.js';
import type { BrokerInfo } from '../model/topology.js';
import type { Cleanup, Owned } from '../system/cleanup.js';
import { runUnowned, type ShellCommand } from '../system/unowned-command.js';
import { until } from '../system/wait.js';
import type { Broker, NodeAction, Workspace } from './broker.js';
import { ExternalWorkspace } from './external-workspace.js';
import type { BrokerOptions } from './options.js';

const TOPOLOGY_SYNC_MS = 2000;
const BOOT_TIMEOUT_MS = 180_000;
const UNDONE_BY: Partial<Record<NodeAction, NodeAction>> = { kill: 'start', stop: 'start', pause: 'resume' };

/** The user's broker. Its nodes are touched only through the commands that the user gave. */
export class ExternalBroker implements Broker {
  /** For each node that is down, the command that brings it back even if relcheck is killed. */
  private readonly down = new Map<number, Owned>();

  private constructor(
    readonly info: BrokerInfo,
    private readonly cleanup: Cleanup,
    private readonly endpoints: Endpoint[],
    private readonly options: BrokerOptions,
  ) {}

  static async connect(cleanup: Cleanup, endpoints: Endpoint[], options: BrokerOptions): Promise<ExternalBroker> {
    for (const [action, commands] of Object.entries(options.control ?? {})) {
      if (Array.isArray(commands) && commands.length !== endpoints.length) {
        throw new UsageError(
          'bad-flag',
          `There are ${commands.length} "${action}" commands for ${endpoints.length} --url.`,
        );
      }
    }
    const version = await withConnection(endpoints, async (connection) => connection.version);
    return new ExternalBroker({ version, nodes: endpoints.length, external: true }, cleanup, endpoints, options);
  }

  async openWorkspace(cleanup: Cleanup): Promise<Workspace> {
    return new ExternalWorkspace(cleanup, this.endpoints);
  }

  inService(): number[] {
    const all = [...this.endpoints.keys()];
    const up = all.filter((node) => !this.down.has(node));
    return up.length > 0 ? up : all;
  }

  can(action: NodeAction): boolean {
    return this.options.control?.[action] !== undefined;
  }

  async act(action: NodeAction, node: number): Promise<void> {
    const undo = UNDONE_BY[action];
    if (this.down.has(node) === (undo !== undefined)) return;
    if (undo) this.down.set(node, this.cleanup.own({ kind: 'command', ...this.command(undo, node) }));
    await runUnowned(this.command(action, node));
    if (undo) return this.expectSilence(action, node);
    this.down.get(node)?.forget();
    if (!(await until(BOOT_TIMEOUT_MS, () => this.answers(node), 200))) {
      const where = describeEndpoint(this.endpoints[node]!);
      throw new CannotRunError('control-failed', `${where} did not come back after the "${action}" command.`);
    }
    this.down.delete(node);
  }

  checkpoint(): Promise<void> {
    return sleep(TOPOLOGY_SYNC_MS);
  }

  failure(): undefined {}

  /** A command that did nothing must not earn a pass. */
  private async expectSilence(action: NodeAction, node: number): Promise<void> {
    if (await until(action === 'stop' ? 30_000 : 5000, async () => !(await this.answers(node)), 50)) return;
    const where = describeEndpoint(this.endpoints[node]!);
    throw new CannotRunError(
      'control-failed',
      `${where} still answers after the "${action}" command, so it did nothing.`,
    );
  }

  private answers(node: number): Promise<boolean> {
    return withConnection([this.endpoints[node]!], async () => true, 1000).catch(() => false);
  }

  private command(action: NodeAction, node: number): ShellCommand {
    const commands = this.options.control![action]!;
    return {
      what: `The "${action}" command`,
      command: Array.isArray(commands) ? commands[node]! : commands,
      cwd: this.options.controlFolder ?? process.cwd(),
      env: { ...process.env, RELCHECK_NODE: String(node + 1) },
    };
  }
}
