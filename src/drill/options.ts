import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { BrokerOptions } from '../broker/options.js';
import { redisCommand } from '../install/redis.js';
import { UsageError } from '../model/errors.js';
import type { Progress } from '../model/progress.js';
import type { Shard } from '../model/result.js';
import { shellQuote } from '../model/text.js';
import { type App, DEFAULT_APP_FILE, loadApp } from '../spec/app.js';
import { loadBuiltInApp, type PipelineOptions } from '../spec/built-in-app.js';

/** As `app`, this picks the built-in pipeline even where there is an app file. */
export const BUILT_IN = 'built-in';

export interface DrillOptions extends BrokerOptions {
  /** An app file. By default ./relcheck.yaml if there is one, else the built-in pipeline. */
  app?: string;
  /** Settings of the built-in pipeline, such as a flaw. */
  pipeline?: PipelineOptions;
  messages?: number;
  seed?: number;
  /** Where runs are kept. */
  out?: string;
  settleMs?: number;
  /** Keep the faults coming for this long, under a steady load. */
  durationMs?: number;
  /** The address that the proxy listens on. */
  listen?: string;
  /** Do only this part of the work. */
  shard?: Shard;
}

/** The app that the options ask for, or else the one that a scenario names. */
export async function chooseApp(
  options: DrillOptions,
  named: string | undefined,
  variables: Record<string, string>,
  progress: Progress,
): Promise<App> {
  const { pipeline = {} } = options;
  const path = options.app ?? named ?? (existsSync(DEFAULT_APP_FILE) ? DEFAULT_APP_FILE : BUILT_IN);
  const loading = { purpose: 'drill', variables } as const;
  const flags = Object.entries({
    '--flaw': pipeline.flaw,
    '--queue-type': pipeline.queueType,
    '--dedup': pipeline.dedup,
  });
  const [flag] = flags.find(([, value]) => value !== undefined) ?? [];
  if (path !== BUILT_IN && flag) {
    throw new UsageError(
      'bad-flag',
      `${flag} changes the built-in pipeline, and the app is ${path}. For the pipeline, add --app ${BUILT_IN}.`,
    );
  }
  const app =
    path === BUILT_IN
      ? loadBuiltInApp(pipeline, loading, pipeline.dedup === 'redis' ? await redisCommand(progress) : undefined)
      : loadApp(path, loading);
  if (app.sink && options.url?.length) {
    throw new UsageError(
      'bad-flag',
      `${path} has a sink, and on your own broker relcheck consumes from no queue that it did not make. Leave out --url.`,
    );
  }
  return { ...app, settle: options.settleMs ?? app.settle };
}

/** Flags win over the app file. What the file says of a sandbox does not apply to the user's broker. */
export function brokerFor(options: DrillOptions, { broker }: App): BrokerOptions {
  const { url, tls, rabbitmq, rabbitmqHome, nodes } = options;
  const given = Object.entries(options.control ?? {}).filter(([, command]) => command !== undefined);
  if (!url?.length) {
    if (given.length > 0)
      throw new UsageError('bad-flag', `--${given[0]![0]}-cmd acts on your own broker, so it needs --url.`);
    return {
      tls,
      rabbitmq: rabbitmq ?? (rabbitmqHome ? undefined : broker.rabbitmq),
      rabbitmqHome,
      nodes: nodes ?? broker.nodes,
      config: options.config ?? broker.config,
    };
  }
  // A command from a flag runs where it was typed, and one from the file beside the file.
  const here = (command: string): string => `cd ${shellQuote(resolve())} || exit\n${command}`;
  const flagged = Object.fromEntries(
    given.map(([action, command]) => [action, Array.isArray(command) ? command.map(here) : here(command)]),
  );
  return {
    url,
    tls,
    rabbitmq,
    rabbitmqHome,
    nodes,
    control: { ...broker.control, ...flagged },
    controlFolder: broker.controlFolder,
  };
}
