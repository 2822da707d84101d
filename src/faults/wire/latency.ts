import { formatDuration } from '../../model/duration.js';
import type { Flow } from '../../proxy/flow.js';
import { idsOf } from '../../proxy/reading.js';
import { duration } from '../../schema/values.js';
import { until } from '../../system/wait.js';
import { defineFault } from '../fault.js';

/** As a TCP window would, this bounds what is in the air. */
const WINDOW_BYTES = 4 << 20;

interface InTheAir {
  frames: { dueAt: number; bytes: number; land(): void }[];
  bytes: number;
  release?: () => void;
}

export const latency = defineFault({
  name: 'latency',
  where: 'wire',
  summary: 'Every frame, each way, arrives late and in order.',
  options: {
    delay: duration.prefault('100ms').describe('Each way.'),
    jitter: duration.prefault('50ms').describe('Up to this much more.'),
  },
  early: true,
  forMs: 2000,
  async inject(injection, { delay, jitter }) {
    const flows = new Map<Flow, InTheAir>();
    let healing = false;
    injection.strike(`delayed every frame by ${formatDuration(delay)} to ${formatDuration(delay + jitter)}`);
    injection.intercept((packet, pass) => {
      const flow = packet.link.flowOf(packet);
      if (!injection.covers(packet.link) || (healing && !flows.has(flow))) return pass(packet);
      const air = flows.get(flow) ?? { frames: [], bytes: 0 };
      flows.set(flow, air);
      const bytes = packet.command.end - packet.command.start;
      const arrived = flow.carry();
      const land = (): void => {
        pass(packet);
        arrived();
      };
      air.frames.push({ dueAt: healing ? 0 : performance.now() + delay + jitter * injection.random(), bytes, land });
      if ((air.bytes += bytes) > WINDOW_BYTES) air.release ??= flow.hold();
      injection.hit(idsOf(packet));
    });
    void injection.wait(injection.forMs).then(() => (healing = true));
    await until(Infinity, () => landDueFrames(flows) && healing, 1);
  },
});

/** True when nothing is left in the air. */
function landDueFrames(flows: Map<Flow, InTheAir>): boolean {
  const now = performance.now();
  for (const [flow, air] of flows) {
    const late = air.frames.findIndex(({ dueAt }) => dueAt > now);
    for (const { bytes, land } of air.frames.splice(0, late === -1 ? Infinity : late)) {
      air.bytes -= bytes;
      land();
    }
    if (air.frames.length === 0) flows.delete(flow);
    const { release } = air;
    if (air.bytes > WINDOW_BYTES / 2 || !release) continue;
    air.release = undefined;
    release();
  }
  return flows.size === 0;
}
