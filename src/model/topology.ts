export interface BrokerInfo {
  version: string;
  nodes: number;
  /** True for a broker that the user brought. */
  external?: boolean;
}

export type Settings = Record<string, unknown>;

export interface QueueInfo {
  name: string;
  type: string;
  durable: boolean;
  /** Exclusive or auto-delete: it goes when its client does. */
  temporary: boolean;
  /** Policy and arguments together, under the policy's names: `message-ttl`, `dead-letter-exchange`. */
  settings: Settings;
}

export interface ExchangeInfo {
  name: string;
  type: string;
  alternate?: string;
}

export interface Binding {
  source: string;
  destination: string;
  destinationType: 'queue' | 'exchange';
  routingKey: string;
  arguments: Settings;
}

export interface Topology {
  queues: QueueInfo[];
  exchanges: ExchangeInfo[];
  bindings: Binding[];
}

/** Objects that faults make for themselves start with this, and are no part of the app's topology. */
export const PRIVATE_PREFIX = 'relcheck.fault.';

/** Arguments override a policy, except that the lower of two limits wins. */
export function mergeSettings(policy: Settings, args: Settings): Settings {
  const merged = { ...policy };
  for (const [argument, value] of Object.entries(args)) {
    const key = argument.replace(/^x-/, '');
    const fromPolicy = merged[key];
    merged[key] = typeof fromPolicy === 'number' && typeof value === 'number' ? Math.min(fromPolicy, value) : value;
  }
  return merged;
}

export function hasLengthLimit({ settings }: QueueInfo): boolean {
  return settings['max-length'] !== undefined || settings['max-length-bytes'] !== undefined;
}

export function deadLetterExchange({ settings }: QueueInfo): string | undefined {
  return settings['dead-letter-exchange'] as string | undefined;
}

/** The queues that a message sent to `exchange` can reach. With no key, any key is assumed. */
export function reachableQueues(
  topology: Topology,
  exchange: string,
  key?: string,
  seen = new Set<string>(),
): string[] {
  if (exchange === '') return topology.queues.filter(({ name }) => name === key).map(({ name }) => name);
  if (seen.has(exchange)) return [];
  seen.add(exchange);
  const { type, alternate } = topology.exchanges.find(({ name }) => name === exchange) ?? {};
  const queues = topology.bindings
    .filter((binding) => binding.source === exchange && (key === undefined || matches(type, binding.routingKey, key)))
    .flatMap(({ destination, destinationType }) =>
      destinationType === 'queue' ? [destination] : reachableQueues(topology, destination, key, seen),
    );
  return queues.length === 0 && alternate ? reachableQueues(topology, alternate, key, seen) : [...new Set(queues)];
}

/** Where a queue's dead letters can land. */
export function deadLetterTargets(topology: Topology, queue: QueueInfo): string[] {
  const exchange = deadLetterExchange(queue);
  const key = queue.settings['dead-letter-routing-key'] as string | undefined;
  return exchange === undefined ? [] : reachableQueues(topology, exchange, key);
}

function matches(exchangeType: string | undefined, pattern: string, key: string): boolean {
  if (exchangeType === 'direct') return pattern === key;
  return exchangeType !== 'topic' || topicMatches(pattern.split('.'), key.split('.'));
}

function topicMatches([part, ...parts]: string[], words: string[]): boolean {
  if (part === undefined) return words.length === 0;
  if (part === '#') return [...words, ''].some((_, skip) => topicMatches(parts, words.slice(skip)));
  return words.length > 0 && (part === '*' || part === words[0]) && topicMatches(parts, words.slice(1));
}
