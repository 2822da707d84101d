import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Endpoint } from '../amqp/endpoint.js';
import type { Recorder } from '../model/events.js';
import type { Client } from '../proxy/client.js';
import type { Proxy } from '../proxy/proxy.js';
import type { Cleanup } from '../system/cleanup.js';
import { Group } from '../system/group.js';
import { succeeded } from '../system/run-program.js';
import { runUnowned, type ShellCommand } from '../system/unowned-command.js';
import { expand, forShell } from '../system/variables.js';
import { until } from '../system/wait.js';
import { OutputLog } from './output-log.js';
import type { ProcessSpec, Shell } from './process-spec.js';
import { Replica } from './replica.js';

export interface SupervisorOptions extends Shell {
  cleanup: Cleanup;
  proxy: Proxy;
  recorder: Recorder;
  logFolder: string;
}

const STOP_GRACE_MS = 2000;
/** A process that has opened a channel may still be declaring. It has finished when it has been silent this long. */
const SET_UP_SILENCE_MS = { consumer: 20, other: 150 };

/** Starts, watches and stops an app's processes. */
export class Supervisor {
  readonly replicas: Replica[] = [];

  constructor(private readonly options: SupervisorOptions) {
    mkdirSync(options.logFolder, { recursive: true });
  }

  get isStarting(): boolean {
    return this.replicas.some(({ state }) => state === 'starting' || state === 'restarting');
  }

  get starts(): number {
    return this.replicas.reduce((sum, { starts }) => sum + starts, 0);
  }

  /** What `setup` leaves running stays until `teardown` has run. */
  async setUp(setup: string | undefined, teardown: string | undefined): Promise<void> {
    const { cleanup, cwd, proxy } = this.options;
    let group: Group | undefined;
    if (setup !== undefined) {
      const env = this.environment((await proxy.addClient('setup')).endpoint, {});
      const log = this.openLog('setup');
      group = new Group(cleanup, '/bin/sh', ['-c', forShell(setup, env)], { cwd, env });
      group.onOutput((chunk) => log.write(chunk));
    }
    if (teardown !== undefined) cleanup.own({ kind: 'command', ...this.command('teardown', teardown) });
    if (group) await succeeded(group, 'setup');
  }

  /** Takes something away with `stop`, and gives the way to bring it back, which is done however the run ends. */
  async takeAway(what: string, stop: string, start: string): Promise<() => Promise<void>> {
    const owned = this.options.cleanup.own({ kind: 'command', ...this.command(`The start command of ${what}`, start) });
    await runUnowned(this.command(`The stop command of ${what}`, stop));
    return owned.erase;
  }

  /** In order, each once the one before is ready. */
  async start(specs: ProcessSpec[]): Promise<void> {
    const { cleanup, proxy, recorder, cwd } = this.options;
    for (const spec of specs) {
      const replicas: Replica[] = [];
      for (let index = 0; index < spec.replicas; index++) {
        const { client, endpoint } = await proxy.addClient(spec.name, index);
        const env = this.environment(endpoint, { ...spec.env, RELCHECK_REPLICA: String(index + 1) });
        const log = this.openLog(spec.replicas > 1 ? `${spec.name}.${index + 1}` : spec.name);
        replicas.push(new Replica(spec, { cleanup, recorder, client, log, cwd, env }));
      }
      this.replicas.push(...replicas);
      await Promise.all(replicas.map((replica) => replica.start()));
      if (!spec.load) await until(5000, () => replicas.every(({ client }) => hasSetUp(client)), 3);
    }
  }

  async stop(): Promise<void> {
    await Promise.all(this.replicas.map((replica) => replica.stop(STOP_GRACE_MS)));
  }

  private command(what: string, command: string): ShellCommand {
    const { cwd, env } = this.options;
    return { what, command: forShell(command, env), cwd, env };
  }

  private environment({ host, port, username, password }: Endpoint, own: Record<string, string>): NodeJS.ProcessEnv {
    const address = `${host.includes(':') ? `[${host}]` : host}:${port}`;
    const broker = { AMQP_HOST: host, AMQP_PORT: String(port), AMQP_URL: `amqp://${username}:${password}@${address}` };
    const env: NodeJS.ProcessEnv = { ...this.options.env, ...broker, RELCHECK_REPLICA: own.RELCHECK_REPLICA };
    for (const [name, value] of Object.entries(own)) env[name] = expand(value, env);
    return env;
  }

  private openLog(name: string): OutputLog {
    const log = new OutputLog(join(this.options.logFolder, `${name}.log`));
    this.options.cleanup.defer(() => log.close());
    return log;
  }
}

function hasSetUp({ consumed, lastSetUpAt }: Client): boolean {
  return performance.now() - lastSetUpAt > (consumed ? SET_UP_SILENCE_MS.consumer : SET_UP_SILENCE_MS.other);
}
