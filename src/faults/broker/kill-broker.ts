import { defineFault } from '../fault.js';
import { nodeNeeds, nodeOptions, takeDown, withBacklog } from '../tools/nodes.js';

export const killBroker = defineFault({
  name: 'kill-broker',
  where: 'broker',
  summary: 'A node gets SIGKILL, stays down for `for`, and is started again.',
  options: nodeOptions,
  early: true,
  forMs: 0,
  crashes: true,
  caveat: 'SIGKILL leaves the page cache whole, so this says nothing about power loss. The drill power-loss does.',
  probes: withBacklog,
  needs: ({ node }) => nodeNeeds(node, 'kill', 'start'),
  inject(injection, options) {
    const { broker } = injection;
    return takeDown(injection, options, {
      verb: 'killed',
      down: (node) => broker.act('kill', node),
      up: (node) => broker.act('start', node),
    });
  },
});
