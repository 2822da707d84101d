import type { AppParts, Probe } from '../fault.js';
import { EACH_PROCESS } from '../scheduled.js';

/** The probes of a fault with `everyReplica`. */
export function alsoEveryReplica({ processes }: AppParts): Probe[] {
  return processes.some(({ replicas }) => replicas > 1) ? [{}, { settings: { process: EACH_PROCESS } }] : [{}];
}
