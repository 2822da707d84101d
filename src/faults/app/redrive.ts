import { OWN_CLIENT } from '../../model/events.js';
import { until } from '../../system/wait.js';
import { defineFault, Moot } from '../fault.js';
import { hitPassing } from '../tools/links.js';

const PATIENCE_MS = 30_000;

export const redrive = defineFault({
  name: 'redrive',
  where: 'app',
  summary:
    'Once the work queues are empty, the dead letters are sent back, as an operator would with `relcheck dlq redrive`.',
  options: {},
  needs: () => ['sandbox'],
  probes: () => [], // Alone, it has nothing to send back.
  async inject(injection) {
    const { queues } = await injection.layout();
    const named = (...roles: string[]): string[] =>
      queues.filter(({ role }) => roles.includes(role)).map(({ name }) => name);
    if (named('dead').length === 0) throw new Moot('the app has no dead-letter queue');
    // A message on its last try would reach the dead letters after they had been sent back.
    let emptyLooks = 0;
    const isCalm = async (): Promise<boolean> => {
      const depths = await injection.workspace.depths(named('work', 'retry'));
      emptyLooks = [...depths.values()].every((depth) => depth?.total === 0) ? emptyLooks + 1 : 0;
      return emptyLooks === 3;
    };
    await until(PATIENCE_MS, isCalm, 30);
    const { client, endpoint } = await injection.proxy.addClient(OWN_CLIENT.redrive);
    injection.strike('sent the dead letters back');
    hitPassing(injection, ({ step, link }) => step === 'publish' && link.client === client);
    const { redrive: sendBack } = await import('../../dlq/redrive.js');
    for (const queue of named('dead')) await sendBack({ endpoints: [endpoint], queue });
  },
});
