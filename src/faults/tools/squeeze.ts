import type { Depth } from '../../broker/broker.js';
import type { QueueRole } from '../../model/queue-roles.js';
import type { Settings } from '../../model/topology.js';
import { idsOf } from '../../proxy/reading.js';
import { type Injection, type Layout, Moot } from '../fault.js';
import { sendConsumersAway } from './consumers-away.js';

export interface Squeeze {
  /** What a queue must have already. A limit that the app never set would test another app. */
  what: string;
  has(queue: QueueRole, layout: Layout): boolean;
  lowered: Settings;
  describe(queues: string): string;
  /** Whether the limit came into play, given how long ago the first message was sent under it. */
  reached(depth: Depth, oldestMs: number): boolean;
}

/** Lowers a limit that the work queues have, and keeps their consumers away, so that a short run can reach it. */
export async function squeeze(injection: Injection, { what, has, lowered, describe, reached }: Squeeze): Promise<void> {
  const { workspace } = injection;
  const sent: number[] = [];
  let firstSentAt = Infinity;
  const { names, restore } = await injection.proxy.holdWhile(async () => {
    const layout = await injection.layout();
    // An auto-delete queue would go with its consumers.
    const names = layout.queues
      .filter((queue) => queue.role === 'work' && !queue.temporary && has(queue, layout))
      .map(({ name }) => name);
    if (names.length === 0) throw new Moot(`no work queue has ${what}`);
    const bringBack = sendConsumersAway(injection, names);
    const lift = await workspace.admin!.limit(names, lowered);
    injection.strike(describe(names.join(', ')));
    injection.intercept((packet, pass) => {
      if (packet.step === 'publish') {
        sent.push(...idsOf(packet));
        firstSentAt = Math.min(firstSentAt, performance.now());
      }
      pass(packet);
    });
    return { names, restore: () => lift().finally(bringBack) };
  });
  await injection.wait(injection.forMs);
  const depths = [...(await workspace.depths(names)).values()];
  if (depths.some((depth) => depth && reached(depth, performance.now() - firstSentAt))) injection.hit(sent);
  await restore();
}
