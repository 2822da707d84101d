import type * as z from 'zod';
import { duration, written } from '../../schema/values.js';
import type { Injection, Need, Probe } from '../fault.js';
import { holdBack } from './hold-back.js';
import { hitEverything } from './links.js';

const WORDS = ['leader', 'follower', 'client', 'majority', 'all', 'each'] as const;
export type NodeChoice = (typeof WORDS)[number] | number;

export const nodeChoice: z.ZodType<NodeChoice, string | number> = written(
  `a node's number from 1, or ${WORDS.join(', ')}`,
  (text) => (/^[1-7]$/.test(text) ? Number(text) : WORDS.find((word) => word === text.toLowerCase())),
);

export const nodeOptions = {
  node: nodeChoice
    .prefault('leader')
    .describe(
      'Which nodes: a number from 1, leader (of the work queue), follower, client (the one that the triggering client is on), majority, all, or each (all, in turn).',
    ),
  backlog: duration
    .prefault('0ms')
    .describe('Deliveries are held back for this long first, so that confirmed messages lie in the queue.'),
};

/** A queue that its consumer keeps empty has nothing to lose. */
export function withBacklog(): Probe[] {
  return [{ settings: { backlog: '150ms' }, odds: 3 }];
}

export function nodeNeeds(node: NodeChoice, ...needs: Need[]): Need[] {
  return node === 'follower' || node === 'majority' || (typeof node === 'number' && node > 1)
    ? [...needs, 'cluster']
    : needs;
}

/** The chosen nodes, in groups that are struck one after another. */
export async function chooseNodes(injection: Injection, choice: NodeChoice): Promise<number[][]> {
  const { broker, workspace, packet, proxy } = injection;
  const all = [...Array(broker.info.nodes).keys()];
  if (typeof choice === 'number') return [[choice - 1]];
  if (choice === 'all' || all.length === 1) return [all];
  if (choice === 'client') return [[(packet?.link ?? [...proxy.links][0])?.node ?? 0]];
  // The user's broker does not tell who leads, and striking every node in turn is sure to find it.
  if (choice === 'each' || (!workspace.admin && choice !== 'majority')) return all.map((node) => [node]);
  const { queues } = await injection.layout();
  const work = queues.find(({ role }) => role === 'work') ?? queues[0];
  const leader = (work && (await workspace.admin?.leaderOf(work.name))) ?? 0;
  const followers = all.filter((node) => node !== leader);
  if (choice === 'majority') return [[leader, ...followers.slice(0, all.length >> 1)]];
  return [choice === 'leader' ? [leader] : followers.slice(0, 1)];
}

export function describeNodes({ broker }: Injection, nodes: number[]): string {
  return broker.info.nodes === 1
    ? 'the broker'
    : `node${nodes.length > 1 ? 's' : ''} ${nodes.map((node) => node + 1).join(', ')}`;
}

export interface Outage {
  verb: string;
  down(node: number): Promise<void>;
  /** Its connections live through it. */
  keepsConnections?: boolean;
  up(node: number): Promise<void>;
}

/** Takes nodes down, waits out `for`, and brings them back. */
export async function takeDown(
  injection: Injection,
  options: { node: NodeChoice; backlog: number },
  outage: Outage,
): Promise<void> {
  const { proxy } = injection;
  const release = options.backlog > 0 ? holdBack(injection, ({ step }) => step === 'deliver') : () => {};
  const groups = await proxy.holdWhile(() =>
    injection.topologySynced().then(() => chooseNodes(injection, options.node)),
  );
  if (options.backlog > 0) await injection.wait(options.backlog);
  hitEverything(injection);
  injection.strike(`${outage.verb} ${describeNodes(injection, groups.flat())}${groups.length > 1 ? ', in turn' : ''}`);
  for (const nodes of groups) {
    await Promise.all(nodes.map(outage.down));
    // Held deliveries must not reach a client from a node that is gone.
    if (!outage.keepsConnections)
      for (const link of proxy.links) if (nodes.includes(link.node)) link.reset('the broker went away');
    release();
    await injection.wait(injection.forMs);
    await Promise.all(nodes.map(outage.up));
  }
}
