import { defineFault } from '../fault.js';
import { nodeNeeds, nodeOptions, takeDown, withBacklog } from '../tools/nodes.js';

export const restartBroker = defineFault({
  name: 'restart-broker',
  where: 'broker',
  summary: 'A node is stopped gracefully, stays down for `for`, and is started again.',
  options: nodeOptions,
  early: true,
  forMs: 0,
  probes: withBacklog,
  needs: ({ node }) => nodeNeeds(node, 'stop', 'start'),
  inject(injection, options) {
    const { broker } = injection;
    return takeDown(injection, options, {
      verb: 'restarted',
      down: (node) => broker.act('stop', node),
      up: (node) => broker.act('start', node),
    });
  },
});
