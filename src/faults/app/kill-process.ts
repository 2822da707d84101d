import * as z from 'zod';
import type { ProcessSpec } from '../../app/process-spec.js';
import type { Replica } from '../../app/replica.js';
import type { Link } from '../../proxy/link.js';
import { nearestName } from '../../schema/nearest.js';
import { choice, text } from '../../schema/values.js';
import { defineFault, type Injection, Moot } from '../fault.js';
import { hitInFlight } from '../tools/links.js';
import { awaitMidMessage } from '../tools/mid-message.js';

export const killProcess = defineFault({
  name: 'kill-process',
  where: 'app',
  summary:
    'A process gets a signal, stays down for `for` (200 ms at least), and is started again. It is the one that the triggering frame belongs to; with no such frame, all that are connected.',
  options: {
    signal: choice('signal', ['SIGKILL', 'SIGTERM', 'SIGINT'])
      .default('SIGKILL')
      .describe('SIGKILL, SIGTERM or SIGINT. After the latter two the process has 10 s to end.'),
    child: z.boolean().default(false).describe('Signal its youngest child alone, not the whole process group.'),
    target: text
      .optional()
      .describe('The name or role of the process to signal, whichever process the trigger counts.'),
    midMessage: z
      .boolean()
      .default(false)
      .describe(
        'Wait until it is part of the way through a message: a different part each time, scaled to its own speed.',
      ),
  },
  forMs: 0,
  probes: (_, offWire) => [
    { odds: 0.7 },
    { settings: { midMessage: true, times: 5 }, steps: ['ack', 'deliver'], odds: 4 },
    { settings: { signal: 'SIGTERM' }, odds: 0.5 },
    { settings: { child: true }, steps: ['deliver'], odds: 0.3 },
    ...offWire.map(({ name }) => ({ settings: { target: name }, odds: 0.5 })),
  ],
  lacks({ target }, { processes }) {
    if (target === undefined || processes.some((spec) => isNamed(spec, target))) return undefined;
    const names = processes.flatMap(({ name, role }) => (role ? [name, role] : name));
    return `no process has the name or role "${target}"${names.length > 0 ? ` (the nearest is "${nearestName(target, names)}")` : ''}`;
  },
  async inject(injection, { signal, child, target, midMessage }) {
    const chosen = chooseReplicas(injection, target);
    if (midMessage && chosen[0] && !(await awaitMidMessage(injection, chosen[0].client))) return;
    const replicas = chosen.filter(({ isRunning }) => isRunning);
    if (replicas.length === 0) return;
    const names = [...new Set(replicas.map(({ spec }) => spec.name))].join(', ');
    const struck = child
      ? replicas.map((replica) => replica.strikeChild(signal))
      : replicas.map((replica) => replica.strike(signal, injection.forMs));
    if (!struck.some(Boolean)) throw new Moot(`${names} has no child process`);
    injection.strike(`sent ${signal} to ${child ? 'a child of ' : ''}${names}`);
    // A process that is not on the wire, such as a store, matters to all that is.
    const matters = (link: Link): boolean =>
      replicas.some(({ client }) => client === link.client || client.connections === 0);
    hitInFlight(injection, [...injection.proxy.links].filter(matters));
    await Promise.all(struck);
  },
});

function isNamed({ name, role }: ProcessSpec, wanted: string): boolean {
  return name === wanted || role === wanted;
}

function chooseReplicas(
  { supervisor: { replicas }, packet, process, proxy }: Injection,
  target: string | undefined,
): Replica[] {
  if (target !== undefined) return replicas.filter(({ spec }) => isNamed(spec, target));
  if (packet && !packet.link.client.isOwn) return replicas.filter(({ client }) => client === packet.link.client);
  if (process !== undefined) return replicas.filter(({ spec }) => spec.name === process);
  return replicas.filter(({ client }) => [...proxy.links].some((link) => link.client === client));
}
