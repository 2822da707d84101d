import { withConnection } from '../../amqp/connection.js';
import { EVENT } from '../../model/events.js';
import type { Binding } from '../../model/topology.js';
import { text } from '../../schema/values.js';
import { defineFault, type Injection, Moot } from '../fault.js';
import { hitPassing } from '../tools/links.js';

export const unbind = defineFault({
  name: 'unbind',
  where: 'broker',
  summary: "A queue's bindings are removed, and put back when it heals.",
  options: {
    queue: text
      .default('work')
      .describe("A queue's name; work for the work queues; dead-letter for the dead-letter queues."),
  },
  forMs: 1000,
  parks: true,
  withinVhost: true,
  // No app can make up for one of several work queues being unbound, and `unroutable` stands for all of them.
  probes: () => [
    { settings: { queue: 'dead-letter', for: '1s' }, partner: { fault: 'poison' }, steps: ['deliver'], odds: 2 },
  ],
  needs: () => ['sandbox'],
  async inject(injection, { queue }) {
    const bindings = await injection.proxy.holdWhile(async () => {
      const { topology, queues } = await injection.layout();
      const named = queues.filter(({ name }) => name === queue);
      const chosen =
        named.length > 0 ? named : queues.filter(({ role }) => role === (queue === 'dead-letter' ? 'dead' : queue));
      const names = chosen.map(({ name }) => name);
      const found = topology.bindings.filter(
        ({ destinationType, destination }) => destinationType === 'queue' && names.includes(destination),
      );
      if (found.length === 0) throw new Moot(`no ${queue} queue has a binding`);
      await change(injection, 'unbindQueue', found);
      injection.strike(`removed the bindings of ${names.join(', ')}`);
      // Only what a consumer turns down can be on its way to a dead-letter queue.
      const refusalsOnly = chosen.every(({ role }) => role === 'dead');
      hitPassing(
        injection,
        ({ event }) => event === EVENT.reject || event === EVENT.requeue || (event === EVENT.publish && !refusalsOnly),
      );
      if (refusalsOnly) hitRepublished(injection);
      return found;
    });
    await injection.wait(injection.forMs);
    await change(injection, 'bindQueue', bindings);
  },
});

/** A consumer may also turn a message down by publishing it again itself, or by crashing on it. */
function hitRepublished(injection: Injection): void {
  hitPassing(
    injection,
    ({ event, link }) => event === EVENT.redeliver || (event === EVENT.publish && link.client.consumed),
  );
}

async function change(
  { liveEndpoints }: Injection,
  action: 'bindQueue' | 'unbindQueue',
  bindings: Binding[],
): Promise<void> {
  await withConnection(await liveEndpoints(), async (connection) => {
    const channel = await connection.channel();
    for (const binding of bindings)
      await channel[action](binding.destination, binding.source, binding.routingKey, binding.arguments);
  });
}
