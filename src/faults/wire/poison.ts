import { withBody } from '../../amqp/content.js';
import { garbledBody } from '../../proxy/id-reader.js';
import { idsOf } from '../../proxy/reading.js';
import { count } from '../../schema/values.js';
import { defineFault } from '../fault.js';

export const poison = defineFault({
  name: 'poison',
  where: 'wire',
  summary:
    "Messages arrive with a garbled body at every delivery until it heals, which without `for` is never. The broker's copy stays whole.",
  options: { count: count.default(1).describe('How many messages.') },
  on: ['deliver'],
  forMs: 0,
  poisons: true,
  async inject(injection, options) {
    const poisoned = new Set<number>();
    injection.strike('garbled a message at every delivery');
    const stop = injection.intercept((packet, pass) => {
      const [id] = packet.step === 'deliver' && injection.covers(packet.link) ? idsOf(packet) : [];
      if (id === undefined || (poisoned.size >= options.count && !poisoned.has(id))) return pass(packet);
      // Parked under an id that no ledger has, it would leave the accepted id that it stands for missing.
      if (injection.isFollowUp(id)) return pass(packet);
      injection.hit([id]);
      poisoned.add(id);
      pass({ ...packet, command: withBody(packet.command, garbledBody(id)) });
    }, 'lasting');
    if (injection.forMs > 0) await injection.wait(injection.forMs).then(stop);
  },
});
