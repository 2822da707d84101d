import { METHOD } from '../../amqp/frames.js';
import type { Packet } from '../../proxy/link.js';
import { idsOf, singles } from '../../proxy/reading.js';
import type { Pass } from '../../proxy/proxy.js';
import type { Injection } from '../fault.js';

/**
 * Keeps chosen frames from the client until the result is called, as a slow broker would. A held frame goes early only
 * where the protocol demands it: before its channel is closed or its consumer cancelled.
 */
export function holdBack(injection: Injection, chosen: (packet: Packet) => boolean): () => void {
  let held: { packet: Packet; pass: Pass }[] = [];
  const release = (goes: (packet: Packet) => boolean): void => {
    const going = held.filter(({ packet }) => goes(packet));
    held = held.filter(({ packet }) => !goes(packet));
    for (const { packet, pass } of going) pass(packet);
  };
  const stop = injection.intercept((whole, pass) => {
    if (whole.toBroker) return pass(whole);
    const { link, command } = whole;
    if (ENDINGS.has(command.method))
      release((packet) => packet.link === link && packet.command.channel === command.channel);
    // A cumulative confirm would cover those that are held.
    for (const packet of whole.step === 'confirm' ? singles(whole) : [whole]) {
      if (chosen(packet)) {
        injection.hit(idsOf(packet));
        held.push({ packet, pass });
      } else pass(packet);
    }
  });
  return () => {
    stop();
    release(() => true);
  };
}

const ENDINGS = new Set([METHOD.channelClose, METHOD.channelCloseOk, METHOD.cancel, METHOD.cancelOk]);
