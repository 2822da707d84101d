import type { Client } from '../../proxy/client.js';
import { within } from '../../system/wait.js';
import type { Injection } from '../fault.js';

/** Its multiples fall evenly between 0 and 1, however few of them are taken. */
const GOLDEN_RATIO = 0.618034;
const NEXT_DELIVERY_MS = 500;
/** Timers are a millisecond coarse, and many consumers are done by then. */
const FINER_THAN_TIMERS_MS = 2;
const sleeper = new Int32Array(new SharedArrayBuffer(4));

/** Waits until the client is some way into handling a message. False if it gets none. */
export async function awaitMidMessage(injection: Injection, client: Client): Promise<boolean> {
  const holdsOne = [...injection.proxy.links].some(
    (link) =>
      link.client === client && [...link.session.channels.values()].some(({ consuming }) => consuming.unacked.size > 0),
  );
  if (!holdsOne && injection.packet?.step !== 'deliver') {
    const delivered = new Promise<boolean>((resolve) =>
      injection.intercept((packet, pass) => {
        if (packet.step === 'deliver' && packet.link.client === client) resolve(true);
        pass(packet);
      }),
    );
    if (!(await within(NEXT_DELIVERY_MS, delivered))) return false;
  }
  const ms = client.handlingMs * ((0.5 + injection.turn * GOLDEN_RATIO + 0.1 * injection.random()) % 1);
  if (ms < FINER_THAN_TIMERS_MS) Atomics.wait(sleeper, 0, 0, ms);
  else await injection.wait(ms);
  return true;
}
