import { formatDuration } from '../../model/duration.js';
import { reachableQueues } from '../../model/topology.js';
import { duration } from '../../schema/values.js';
import { defineFault } from '../fault.js';
import { squeeze } from '../tools/squeeze.js';

export const expire = defineFault({
  name: 'expire',
  where: 'broker',
  summary:
    'Messages that have a TTL in a work queue outlive it: the TTL is lowered, and the consumers get nothing until it heals.',
  options: { ttl: duration.prefault('200ms').describe('The lowered TTL.') },
  forMs: 1000,
  parks: true,
  withinVhost: true,
  needs: () => ['sandbox'],
  inject: (injection, { ttl }) =>
    squeeze(injection, {
      what: 'a TTL',
      has: ({ name, settings }, { lanes, topology }) =>
        settings['message-ttl'] !== undefined ||
        lanes.some(
          (lane) =>
            lane.role === 'publish' &&
            lane.expires &&
            reachableQueues(topology, lane.exchange, lane.routingKey).includes(name),
        ),
      lowered: { 'message-ttl': Math.round(ttl) },
      describe: (queues) => `let messages in ${queues} outlive a TTL of ${formatDuration(ttl)}`,
      reached: (_, oldestMs) => oldestMs > ttl,
    }),
});
