import { isBystander, type Lane } from './events.js';
import {
  deadLetterExchange,
  deadLetterTargets,
  PRIVATE_PREFIX,
  type QueueInfo,
  reachableQueues,
  type Topology,
} from './topology.js';

export interface QueueRole extends QueueInfo {
  /** A retry queue hands its messages back to a work queue after a TTL. Nobody reads an idle one. */
  role: 'work' | 'retry' | 'dead' | 'idle';
  /** The processes that have read from it. */
  consumers: string[];
}

/** What each queue is for, told from the topology and from what the app did with it. */
export function queueRoles(topology: Topology, lanes: Lane[], namedDead?: string[]): QueueRole[] {
  const queues = topology.queues.filter(({ name }) => !name.startsWith(PRIVATE_PREFIX));
  const withoutAlternates = { ...topology, exchanges: topology.exchanges.map(({ name, type }) => ({ name, type })) };
  const consumers = new Map<string, Set<string>>(queues.map(({ name }) => [name, new Set()]));
  const publishedTo = new Set<string>();
  const expiring = new Set<string>();
  for (const lane of lanes) {
    if (isBystander(lane.process)) continue;
    if (lane.role === 'consume') consumers.get(lane.queue)?.add(lane.process);
    else {
      for (const name of reachableQueues(withoutAlternates, lane.exchange, lane.routingKey)) {
        publishedTo.add(name);
        if (lane.expires) expiring.add(name);
      }
    }
  }
  const isRead = (name: string): boolean => (consumers.get(name)?.size ?? 0) > 0;
  const retries = queues.filter(
    (queue) =>
      !isRead(queue.name) &&
      deadLetterExchange(queue) !== undefined &&
      (queue.settings['message-ttl'] !== undefined || expiring.has(queue.name)) &&
      (deadLetterTargets(topology, queue).some(isRead) || deadLetterExchange(queue) === ''),
  );
  const retried = new Set(retries.flatMap((queue) => deadLetterTargets(topology, queue)));
  const castOff = new Set([
    ...queues.flatMap((queue) => deadLetterTargets(topology, queue).filter((target) => target !== queue.name)),
    ...topology.exchanges.flatMap(({ alternate }) => (alternate ? reachableQueues(topology, alternate) : [])),
  ]);
  const roleOf = (queue: QueueInfo): QueueRole['role'] => {
    const { name } = queue;
    if (namedDead?.includes(name)) return 'dead';
    if (retries.includes(queue)) return 'retry';
    const inUse = isRead(name) && (publishedTo.has(name) || retried.has(name));
    if (!namedDead && castOff.has(name) && !inUse) return 'dead';
    return isRead(name) ? 'work' : 'idle';
  };
  return queues.map((queue) => ({ ...queue, role: roleOf(queue), consumers: [...consumers.get(queue.name)!] }));
}

/** Whether its dead letters reach no queue. With no key of its own, a retry queue may send each to the queue that it names. */
export function isDeadEnd(topology: Topology, queue: QueueRole): boolean {
  const goesByMessage =
    queue.role === 'retry' &&
    deadLetterExchange(queue) === '' &&
    queue.settings['dead-letter-routing-key'] === undefined;
  return !goesByMessage && deadLetterTargets(topology, queue).length === 0;
}
