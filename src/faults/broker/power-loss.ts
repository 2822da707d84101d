import { defineFault } from '../fault.js';
import { nodeChoice, nodeNeeds, nodeOptions, takeDown, withBacklog } from '../tools/nodes.js';

export const powerLoss = defineFault({
  name: 'power-loss',
  where: 'broker',
  summary: 'Nodes are killed, all that they had not synced to disk is dropped, and they are started again.',
  options: { ...nodeOptions, node: nodeChoice.prefault('all').describe('Which nodes, as for kill-broker.') },
  early: true,
  forMs: 0,
  crashes: true,
  probes: withBacklog,
  needs: ({ node }) => nodeNeeds(node, 'sandbox', 'power-switch'),
  inject(injection, options) {
    const { broker } = injection;
    return takeDown(injection, options, {
      verb: 'cut the power of',
      down: (node) => broker.sandbox!.cutPower(node),
      up: (node) => broker.act('start', node),
    });
  },
});
