import { randomInt } from 'node:crypto';
import { formatDuration } from '../model/duration.js';
import { UsageError } from '../model/errors.js';
import { MAX_MESSAGES, MAX_SEED } from '../model/limits.js';
import { formatCount, shellQuote } from '../model/text.js';
import type { App } from '../spec/app.js';
import type { Scenario } from '../spec/scenario.js';
import { LOOPBACK } from '../system/ports.js';
import { type Job, needsOf } from './job.js';
import { brokerFor, type DrillOptions } from './options.js';
import type { Rounds } from './trigger.js';

const SOAK_ROUND_MS = 10_000;
/** Even a small load lasts long enough for a fault to land in it, and a large one runs flat out. */
const USUAL_LOAD_MS = 400;
const SLOWEST_USUAL_RATE = 2000;
const DEFAULT_CLUSTER = 3;

export function randomSeed(): number {
  return randomInt(MAX_SEED);
}

export function makeJob(written: Scenario, app: App, options: DrillOptions & { seed: number }): Job {
  const scenario = written.builtIn ? fitted(written, app) : written;
  const needs = needsOf(scenario);
  const broker = brokerFor(options, app);
  if (!broker.url) {
    const wanted = Math.max(
      scenario.nodes ?? DEFAULT_CLUSTER,
      ...scenario.faults.map(({ options: { node } }) => Number(node) || 1),
    );
    if (needs.has('cluster') && options.nodes === undefined) broker.nodes = Math.max(broker.nodes ?? 1, wanted);
    if (needs.has('power-switch')) broker.powerSwitch = true;
  }
  const rounds = roundsOf(scenario, app, options);
  const usualRate = Math.max(SLOWEST_USUAL_RATE, (rounds.messages / USUAL_LOAD_MS) * 1000);
  const rate = Math.ceil(rounds.ms > 0 ? (rounds.messages / rounds.ms) * 1000 : usualRate);
  const { seed, listen = LOOPBACK } = options;
  return {
    scenario,
    app,
    broker,
    rounds,
    rate,
    seed,
    listen,
    skippable: false,
    replay: replayCommand(scenario, options),
  };
}

/** A built-in drill must fit any app, so it does without an optional fault that names what this one lacks. */
function fitted(drill: Scenario, app: App): Scenario {
  const faults = drill.faults.filter(({ fault, options, optional }) => !(optional && fault.lacks?.(options, app)));
  return { ...drill, faults };
}

function roundsOf(scenario: Scenario, app: App, { messages, durationMs }: DrillOptions): Rounds {
  const usual = scenario.messages ?? app.messages;
  if (durationMs === undefined) return { count: 1, messages: messages ?? usual, ms: scenario.spread ?? 0 };
  const count = Math.max(1, Math.floor(durationMs / Math.max(SOAK_ROUND_MS, scenario.spread ?? 0)));
  const rounds = {
    count,
    messages: messages === undefined ? usual : Math.ceil(messages / count),
    ms: durationMs / count,
  };
  if (count * rounds.messages <= MAX_MESSAGES) return rounds;
  throw new UsageError(
    'bad-flag',
    `--duration comes to more than ${formatCount(MAX_MESSAGES)} messages. Lower it, or set --messages.`,
  );
}

/** It holds no URL and no control command, as those may hold a password. */
function replayCommand({ builtIn, name, source }: Scenario, options: DrillOptions): string {
  const time = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : formatDuration(ms));
  const flags = {
    app: options.app,
    flaw: options.pipeline?.flaw,
    'queue-type': options.pipeline?.queueType,
    dedup: options.pipeline?.dedup,
    rabbitmq: options.rabbitmq,
    'rabbitmq-home': options.rabbitmqHome,
    nodes: options.nodes,
    messages: options.messages,
    settle: time(options.settleMs),
    duration: time(options.durationMs),
    listen: options.listen,
    seed: options.seed,
  };
  const words = Object.entries(flags).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, String(value)],
  );
  const command = ['relcheck', ...(builtIn ? ['chaos', name] : ['run', source.path]), ...words]
    .map(shellQuote)
    .join(' ');
  return options.url?.length ? `${command} --url "$RELCHECK_URL"` : command;
}
