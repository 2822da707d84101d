import type { Duplex } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import type { RabbitInstall } from '../../install/rabbitmq.js';
import { CannotRunError } from '../../model/errors.js';
import type { Cleanup } from '../../system/cleanup.js';
import { describeExit, Group } from '../../system/group.js';
import { hasLiveThread } from '../../system/processes.js';
import { until, within } from '../../system/wait.js';
import { Agent, AGENT_PROGRAM } from './agent.js';
import type { Disk } from './disk.js';
import { configureNode, type NodePlan } from './node-config.js';

const BOOT_TIMEOUT_MS = 180_000;
const STOP_TIMEOUT_MS = 60_000;

/** One RabbitMQ process, through its restarts. */
export class SandboxNode {
  state: 'down' | 'starting' | 'up' | 'paused' | 'stopping' = 'down';
  failure: string | undefined;
  private readonly env: Record<string, string>;
  private group: Group | undefined;
  private agent: Agent | undefined;
  private booting: Promise<void> = Promise.resolve();
  private ending: Promise<void> = Promise.resolve();

  constructor(
    private readonly cleanup: Cleanup,
    private readonly install: RabbitInstall,
    readonly plan: NodePlan,
    readonly disk?: Disk,
  ) {
    this.env = configureNode(install, plan);
  }

  evaluate<T>(expressions: string): Promise<T> {
    return this.agent!.evaluate(expressions);
  }

  async start(): Promise<void> {
    await this.ending;
    if (this.state === 'down') this.booting = this.boot();
    const booting = this.booting;
    await booting;
    // Another fault may have killed it as it booted.
    if (this.state === 'down' || this.booting !== booting) await this.start();
  }

  kill(): Promise<void> {
    this.state = 'down';
    return (this.ending = this.group!.kill());
  }

  async stop(): Promise<void> {
    await this.booting;
    if (this.state === 'down' || this.state === 'stopping') return this.ending;
    this.resume();
    this.state = 'stopping';
    this.group!.child.kill('SIGTERM');
    return (this.ending = within(STOP_TIMEOUT_MS, this.group!.exited).then(() => this.kill()));
  }

  async pause(): Promise<void> {
    if (this.state !== 'up' || !this.group!.signal('SIGSTOP')) return;
    this.state = 'paused';
    // One thread takes the signal, and until it gets a core the others go on confirming.
    await until(5000, () => this.state !== 'paused' || !hasLiveThread(this.group!.child.pid!), 1);
  }

  resume(): void {
    if (this.state === 'paused' && this.group!.signal('SIGCONT')) this.state = 'up';
  }

  private async boot(): Promise<void> {
    this.state = 'starting';
    const group = new Group(this.cleanup, this.install.script, ['-eval', AGENT_PROGRAM], {
      cwd: this.plan.folder,
      env: this.env,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    this.group = group;
    this.agent = new Agent(group.child.stdio[3] as Duplex);
    void group.exited.then((exit) => {
      if (this.group !== group || this.state !== 'up') return;
      this.state = 'down';
      this.failure = [`RabbitMQ ${describeExit(exit)} by itself:`, ...group.lastLines(8)].join('\n  ');
    });
    const booted = await within(BOOT_TIMEOUT_MS, Promise.race([this.agent.booted.catch(() => false), group.exited]));
    if (this.group !== group || this.state !== 'starting') return;
    if (booted === true) {
      this.state = 'up';
      return;
    }
    await within(500, group.closed);
    await this.kill();
    const ending = booted === undefined ? `did not start in ${BOOT_TIMEOUT_MS / 1000}s` : 'failed to boot';
    this.failure = [`RabbitMQ ${this.install.version} ${ending}:`, ...bootReason(group.lastLines(200))].join('\n  ');
    throw new CannotRunError('broker-boot', this.failure);
  }
}

function bootReason(output: string[]): string[] {
  const lines = output.map((line) => stripVTControlCharacters(line).replace(/^\d{4}-\S+ \S+ \[\w+\] <[\d.]+> ?/, ''));
  const distinct = [...new Set(lines)].filter((line) => /\w/.test(line));
  return distinct.some((line) => line.includes('BOOT FAILED')) ? distinct.slice(0, 16) : distinct.slice(-12);
}
