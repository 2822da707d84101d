import { choice } from '../../schema/values.js';
import { defineFault } from '../fault.js';
import { hitEverything } from '../tools/links.js';

export const alarm = defineFault({
  name: 'alarm',
  where: 'broker',
  summary: 'The broker raises a real resource alarm, and blocks every connection that publishes.',
  options: { resource: choice('resource', ['memory', 'disk']).default('memory').describe('memory or disk.') },
  forMs: 2000,
  needs: () => ['sandbox'],
  probes: () => [{}, { settings: { resource: 'disk' }, steps: ['publish'], odds: 0.3 }],
  async inject(injection, { resource }) {
    const sandbox = injection.broker.sandbox!;
    try {
      await injection.proxy.holdWhile(async () => {
        await injection.liveEndpoints();
        await sandbox.setAlarm(resource, true);
        injection.strike(`raised the ${resource} alarm`);
        hitEverything(injection);
      });
      await injection.wait(injection.forMs);
    } finally {
      await sandbox.setAlarm(resource, false);
    }
  },
});
