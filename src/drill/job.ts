import { NODE_ACTIONS } from '../broker/broker.js';
import type { BrokerOptions } from '../broker/options.js';
import { powerSwitchObstacle } from '../broker/sandbox/disk.js';
import type { Need } from '../faults/fault.js';
import { countOf, EACH_PROCESS, type ScheduledFault } from '../faults/scheduled.js';
import { formatDuration } from '../model/duration.js';
import type { Plan, PlannedFault } from '../model/history.js';
import { formatIdSelector } from '../model/id-selector.js';
import type { BrokerInfo } from '../model/topology.js';
import { unknownName } from '../schema/nearest.js';
import type { App } from '../spec/app.js';
import type { Scenario } from '../spec/scenario.js';
import type { Reach, Rounds } from './trigger.js';

/** For a search, which cannot wait out every run. */
export interface Hurry {
  /** Ends the run as its timeout would. */
  signal?: AbortSignal;
  /**
   * Asked again and again while nothing moves, with whether missing ids are all that is left. True ends the run as
   * `settle` would, but a loss or a stall that is found so is not proven.
   */
  givesUp?(idleMs: number, onlyMissing: boolean): boolean;
}

/** One scenario on one app, with everything decided. */
export interface Job {
  scenario: Scenario;
  app: App;
  broker: BrokerOptions;
  rounds: Rounds;
  reach?: Reach;
  /** Messages a second that the load is asked for. */
  rate: number;
  seed: number;
  /** The address that the proxy listens on. */
  listen: string;
  skippable: boolean;
  replay: string;
  hurry?: Hurry;
}

export function needsOf({ faults, nodes = 1 }: Scenario): Set<Need> {
  return new Set([
    ...faults.flatMap(({ fault, options }) => fault.needs?.(options) ?? []),
    ...(nodes > 1 ? ['cluster' as const] : []),
  ]);
}

/** The first thing that the scenario names and the app lacks. */
export function unknownInApp({
  scenario,
  app,
}: Pick<Job, 'scenario' | 'app'>): { index: number; cause: string } | undefined {
  const names = app.processes.map(({ name }) => name);
  for (const [index, { fault, options, process }] of scenario.faults.entries()) {
    const known = process === undefined || process === EACH_PROCESS || names.includes(process);
    const cause = known ? fault.lacks?.(options, app) : unknownName('process', process, names);
    if (cause) return { index, cause };
  }
  return undefined;
}

/** Why this broker or this machine cannot do what the scenario asks. */
export function obstacleTo({ scenario, broker }: Pick<Job, 'scenario' | 'broker'>): string | undefined {
  const needs = needsOf(scenario);
  const urls = [broker.url ?? []].flat().length;
  const highest = Math.max(
    needs.has('cluster') ? 2 : 1,
    ...scenario.faults.map(({ options }) => Number(options.node) || 1),
  );
  if (urls > 0 && needs.has('sandbox')) return 'It works only on a sandbox broker: relcheck changes nothing in yours.';
  if ((urls || broker.nodes || 1) < highest)
    return `It needs a cluster of at least ${highest} nodes${urls ? ', with one --url for each' : ''}.`;
  if (urls === 0) return needs.has('power-switch') ? powerSwitchObstacle() : undefined;
  const missing = NODE_ACTIONS.filter((action) => needs.has(action) && broker.control?.[action] === undefined);
  if (missing.length === 0) return undefined;
  const flags = missing.map((action) => `--${action}-cmd`).join(' and ');
  return `relcheck acts on your broker only through commands that you give. Pass ${flags}, or set broker.control in the app file.`;
}

export function planOf({ scenario, app, rounds, seed, skippable, replay }: Job, broker: BrokerInfo): Plan {
  return {
    scenario: scenario.name,
    description: scenario.description,
    app: app.name,
    seed,
    startedAt: new Date().toISOString(),
    broker,
    messages: rounds.count * rounds.messages,
    idSelector: formatIdSelector(app.id),
    faults: scenario.faults.map((spec) => plannedFault(spec, rounds.messages)),
    allow: [...new Set([...app.allow, ...scenario.allow])],
    limits: scenario.limits,
    deadLetterQueues: app.deadLetterQueues,
    skippable,
    replay,
  };
}

function plannedFault({ fault, at, optional }: ScheduledFault, messages: number): PlannedFault {
  const when = typeof at === 'string' ? at : 'ms' in at ? formatDuration(at.ms) : `${at.step} ${countOf(at, messages)}`;
  return { fault: fault.name, when, optional, poisons: fault.poisons, caveat: fault.caveat };
}
