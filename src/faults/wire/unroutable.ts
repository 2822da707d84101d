import { count } from '../../schema/values.js';
import { defineFault } from '../fault.js';
import { divert, exchangeOf } from '../tools/divert.js';

export const unroutable = defineFault({
  name: 'unroutable',
  where: 'wire',
  summary:
    'Publishes match no binding: they go to the alternate exchange if there is one, are returned if mandatory, and are acked.',
  options: { count: count.default(1).describe('How many messages.') },
  on: ['publish'],
  parks: true,
  inject(injection, options) {
    const original = exchangeOf(injection.packet!);
    injection.strike('made a publish match no binding');
    // Changing only the key would not do for a fanout, a # binding or a CC header.
    return divert(injection, options.count, async (channel, name) => {
      const { topology } = await injection.layout();
      const alternateExchange = topology.exchanges.find((exchange) => exchange.name === original)?.alternate;
      await channel.assertExchange(name, 'fanout', { alternateExchange });
    });
  },
});
