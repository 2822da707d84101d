import { defineFault } from '../fault.js';
import { nodeNeeds, nodeOptions, takeDown } from '../tools/nodes.js';

export const pauseBroker = defineFault({
  name: 'pause-broker',
  where: 'broker',
  summary: 'A node gets SIGSTOP, and SIGCONT when it heals.',
  options: nodeOptions,
  early: true,
  forMs: 2000,
  needs: ({ node }) => nodeNeeds(node, 'pause', 'resume'),
  inject(injection, options) {
    const { broker } = injection;
    return takeDown(injection, options, {
      verb: 'paused',
      down: (node) => broker.act('pause', node),
      keepsConnections: true,
      up: (node) => broker.act('resume', node),
    });
  },
});
