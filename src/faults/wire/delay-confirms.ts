import { defineFault } from '../fault.js';
import { holdBack } from '../tools/hold-back.js';
import { requireConfirms } from '../tools/links.js';

export const delayConfirms = defineFault({
  name: 'delay-confirms',
  where: 'wire',
  summary: 'Confirms are held back until it heals.',
  options: {},
  on: ['confirm', 'publish'],
  forMs: 1000,
  async inject(injection) {
    requireConfirms(injection.packet!);
    injection.strike('held confirms back');
    const release = holdBack(injection, ({ step, link }) => step === 'confirm' && injection.covers(link));
    await injection.wait(injection.forMs);
    release();
  },
});
