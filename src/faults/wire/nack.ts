import { count } from '../../schema/values.js';
import { defineFault } from '../fault.js';
import { divert } from '../tools/divert.js';

const ALWAYS_FULL = { 'x-queue-type': 'classic', 'x-max-length': 0, 'x-overflow': 'reject-publish' };

export const nack = defineFault({
  name: 'nack',
  where: 'wire',
  summary: 'Publishes reach no queue, and the broker nacks them.',
  options: { count: count.default(1).describe('How many messages.') },
  on: ['publish'],
  inject(injection, options) {
    injection.strike('had the broker refuse a publish');
    return divert(injection, options.count, async (channel, name) => {
      await channel.assertExchange(name, 'fanout');
      await channel.assertQueue(name, { arguments: ALWAYS_FULL });
      await channel.bindQueue(name, name, '');
    });
  },
});
