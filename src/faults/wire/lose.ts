import type { Step } from '../../model/events.js';
import { idsOf } from '../../proxy/reading.js';
import { defineFault, type Fault } from '../fault.js';

/** TCP never drops one frame and carries on, so all after it goes missing too, and the connection ends. */
function lose(frame: string, step: Step): Fault {
  return defineFault({
    name: `lose-${frame}`,
    where: 'wire',
    summary: `The ${frame} and all after it in its direction go missing, and then the connection is reset.`,
    options: {},
    on: [step],
    forMs: 50,
    probes: (_, offWire) => [
      // It does for certain what a cut does by chance, so what it finds fails every time.
      { odds: 1.5 },
      // What the client would make good from memory, a kill takes from it too.
      { partner: { fault: 'kill-process' }, odds: step === 'publish' ? 1.2 : 0.3 },
      ...(step === 'ack' ? offWire.map(({ name }) => ({ partner: { fault: 'kill-process', target: name } })) : []),
    ],
    async inject({ packet, strike, hit, intercept, wait, forMs }) {
      const { link, toBroker } = packet!;
      link.doomed = true;
      strike(
        `lost a${step === 'ack' ? 'n' : ''} ${frame} ${toBroker ? 'from' : 'to'} ${link.client.process}, and all after it`,
      );
      intercept((later, pass) =>
        later.link === link && later.toBroker === toBroker ? hit(idsOf(later)) : pass(later),
      );
      await wait(forMs);
      link.reset(`lose-${frame} reset it`);
    },
  });
}

export const losePublish = lose('publish', 'publish');
export const loseConfirm = lose('confirm', 'confirm');
export const loseDelivery = lose('delivery', 'deliver');
export const loseAck = lose('ack', 'ack');
