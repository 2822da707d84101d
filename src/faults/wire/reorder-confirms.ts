import { defineFault, Moot } from '../fault.js';
import { holdBack } from '../tools/hold-back.js';
import { requireConfirms } from '../tools/links.js';

export const reorderConfirms = defineFault({
  name: 'reorder-confirms',
  where: 'wire',
  summary: "The triggering message's confirm is held back until it heals, while those of later messages overtake it.",
  options: {},
  on: ['confirm', 'publish'],
  forMs: 200,
  probes: () => [
    { odds: 0.3 },
    { partner: { fault: 'nack' }, steps: ['publish'] },
    { partner: { fault: 'cut', after: '100ms' }, steps: ['publish'] },
  ],
  async inject(injection) {
    const first = injection.packet!;
    requireConfirms(first);
    if (first.link.session.channels.get(first.command.channel)?.publishing.safety === 'tx')
      throw new Moot(
        `${first.link.client.process} publishes in transactions, whose commits cannot overtake each other`,
      );
    injection.strike(`held one confirm to ${first.link.client.process} back, behind later ones`);
    const release = holdBack(
      injection,
      ({ step, entries }) => step === 'confirm' && entries.includes(first.entries[0]!),
    );
    await injection.wait(injection.forMs);
    release();
  },
});
