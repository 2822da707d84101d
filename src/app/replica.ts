import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration } from '../model/duration.js';
import { CannotRunError } from '../model/errors.js';
import type { Recorder } from '../model/events.js';
import { redact } from '../model/text.js';
import type { Client } from '../proxy/client.js';
import type { Cleanup } from '../system/cleanup.js';
import { describeExit, type Exit, Group } from '../system/group.js';
import { signal } from '../system/processes.js';
import { forShell } from '../system/variables.js';
import { until, within } from '../system/wait.js';
import type { OutputLog } from './output-log.js';
import type { ProcessSpec, Shell } from './process-spec.js';
import { readinessProbe } from './readiness.js';

export const RESTART_DELAY_MS = 200;
const CRASHES_BEFORE_READY = 3;
/** What `docker stop` allows between SIGTERM and SIGKILL. */
const TERMINATION_GRACE_MS = 10_000;

export interface ReplicaSurroundings extends Shell {
  cleanup: Cleanup;
  recorder: Recorder;
  client: Client;
  log: OutputLog;
}

/** One copy of one of the app's processes, through its restarts. */
export class Replica {
  state: 'starting' | 'ready' | 'restarting' | 'ended' = 'starting';
  starts = 0;
  /** Times that it failed with no fault to blame. */
  crashes = 0;
  /** How it last failed, with its last lines. */
  lastFailure: string | undefined;
  readonly client: Client;
  private group: Group | undefined;
  private blow: { downMs: number; graceful: boolean } | undefined;
  private stopping = false;
  private wasReady = false;
  private lack = (): string => '';

  constructor(
    readonly spec: ProcessSpec,
    private readonly surroundings: ReplicaSurroundings,
  ) {
    this.client = surroundings.client;
  }

  get isRunning(): boolean {
    return this.state === 'starting' || this.state === 'ready';
  }

  /** Resolves once it is ready. */
  async start(): Promise<void> {
    const { name, ready, load } = this.spec;
    this.launch();
    const gaveUp = (): boolean =>
      this.state === 'ended' || this.crashes >= CRASHES_BEFORE_READY || this.client.complaint !== undefined;
    await until(ready.timeout, () => this.wasReady || gaveUp(), 2);
    if (this.wasReady || (load && this.state === 'ended')) return;
    if (this.lastFailure && !this.client.complaint)
      throw new CannotRunError('app-crashed', `Before it was ready, ${this.lastFailure}`);
    const after = gaveUp() ? '' : ` after ${formatDuration(ready.timeout)}`;
    throw new CannotRunError('app-not-ready', this.withLastLines(`"${name}" is not ready${after}: ${this.lack()}.`));
  }

  /** Signals it at once, and resolves when it has been started again, or has ended for good. */
  async strike(name: NodeJS.Signals, downMs: number): Promise<void> {
    const { group, starts } = this;
    this.blow = { downMs, graceful: name !== 'SIGKILL' };
    group!.signal(name);
    if (!(await within(TERMINATION_GRACE_MS, group!.exited))) group!.signal('SIGKILL');
    await until(Infinity, () => this.starts > starts || this.state === 'ended', 5);
  }

  /** Signals the youngest descendant alone. False if the process has none. */
  strikeChild(name: NodeJS.Signals): boolean {
    const members = this.group!.members();
    const parents = new Set(members.map(({ parent }) => parent));
    const shell = this.group!.child.pid;
    const child = members.findLast(({ pid }) => pid !== shell && !parents.has(pid));
    return child !== undefined && signal(child.pid, name);
  }

  async stop(graceMs: number): Promise<void> {
    this.stopping = true;
    if (graceMs > 0 && this.group?.signal('SIGTERM')) await within(graceMs, this.group.closed);
    await this.group?.kill();
    this.state = 'ended';
  }

  private launch(): void {
    const { cleanup, recorder, log, cwd, env } = this.surroundings;
    recorder.note({ type: 'process-start', process: this.spec.name, restart: this.starts++ > 0 });
    const group = new Group(cleanup, '/bin/sh', ['-c', forShell(this.spec.run, env)], { cwd, env });
    this.group = group;
    this.blow = undefined;
    this.state = 'starting';
    // The stack kills the group, and must not be answered with a restart.
    cleanup.defer(() => (this.stopping = true));
    group.onOutput((chunk) => log.write(chunk));
    void this.awaitReadiness(group);
    void group.exited.then((exit) => this.afterExit(group, exit));
  }

  private async awaitReadiness(group: Group): Promise<void> {
    const probe = readinessProbe(this.spec, group, this.client, this.surroundings.env);
    const isStarting = (): boolean => this.group === group && this.state === 'starting';
    this.lack = probe.lack;
    const inTime = await until(this.spec.ready.timeout, () => !isStarting() || probe.isReady(), 3);
    if (!isStarting()) return;
    this.wasReady ||= inTime;
    this.state = 'ready';
  }

  private async afterExit(group: Group, exit: Exit): Promise<void> {
    if (this.stopping) return;
    const { name, load, restart } = this.spec;
    const { blow } = this;
    const finished = exit.code === 0 && !blow;
    const again = finished ? restart === 'always' && !load : restart !== false;
    this.state = 'restarting';
    this.surroundings.recorder.note({ type: 'process-end', process: name, cause: describeExit(exit) });
    // After SIGTERM the shell may end well before the program that it ran.
    await within(blow?.graceful ? TERMINATION_GRACE_MS : 50, group.closed);
    if (!blow && !(finished && load)) this.lastFailure = this.withLastLines(`"${name}" ${describeExit(exit)}.`);
    if (!blow && !finished) this.crashes++;
    if (again) await Promise.all([group.kill(), sleep(Math.max(RESTART_DELAY_MS, blow?.downMs ?? 0))]);
    if (again && !this.stopping) this.launch();
    else this.state = 'ended';
  }

  private withLastLines(text: string): string {
    const lines = this.group!.lastLines(10);
    return redact(
      lines.length === 0 ? `${text} It printed nothing.` : [`${text} Its last lines:`, ...lines].join('\n  '),
    );
  }
}
