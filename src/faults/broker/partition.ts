import { setTimeout as sleep } from 'node:timers/promises';
import { choice } from '../../schema/values.js';
import { defineFault } from '../fault.js';
import { hitEverything } from '../tools/links.js';
import { chooseNodes, describeNodes } from '../tools/nodes.js';

export const partition = defineFault({
  name: 'partition',
  where: 'broker',
  summary: 'One node is cut off from the others. A partition waits for the one before it to heal.',
  options: {
    node: choice('node', ['leader', 'follower', 'client'])
      .default('leader')
      .describe('Which node: the leader of the work queue, a follower, or the one that the triggering client is on.'),
    links: choice('kind of partition', ['reset', 'silent'])
      .default('reset')
      .describe('Links between the nodes are reset, or go silent.'),
    clients: choice('side', ['majority', 'minority'])
      .default('majority')
      .describe('Where the load balancer sends clients. With majority it also resets those on the isolated node.'),
  },
  forMs: 3000,
  crashes: true,
  needs: () => ['sandbox', 'cluster'],
  async inject(injection, { node, links, clients }) {
    const { proxy } = injection;
    const sandbox = injection.broker.sandbox!;
    // While it waits its turn, the rest of the triggering client's load waits too, or it would find nothing to hit.
    const resume = injection.packet?.link.up.hold();
    while (sandbox.isPartitioned) await sleep(10);
    await proxy.holdWhile(async () => {
      resume?.();
      await injection.topologySynced();
      const minority = (await chooseNodes(injection, node)).flat();
      hitEverything(injection);
      injection.strike(`isolated ${describeNodes(injection, minority)}, with its links ${links}`);
      sandbox.partition(minority, links, clients);
      if (clients === 'minority') return;
      for (const link of proxy.links)
        if (minority.includes(link.node)) link.reset('the load balancer dropped its node');
    });
    await injection.wait(injection.forMs);
    await sandbox.healPartition();
  },
});
