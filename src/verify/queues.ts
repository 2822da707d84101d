import type { Workspace } from '../broker/broker.js';
import type { CheckResult } from '../model/result.js';
import { plural } from '../model/text.js';
import type { App } from '../spec/app.js';

export interface QueueLook {
  check: CheckResult;
  /** Why a missing id cannot be called lost. */
  blindSpot?: string;
}

const QUEUES_NAMED = 3;

/** Gives the way to look at the depths of the app's queues, if any is known. AMQP has no way to list them. */
export function queueLooker(workspace: Workspace, app: App, given: string[]): (() => Promise<QueueLook>) | undefined {
  const named = [...given, ...(app.deadLetterQueues ?? []), ...(app.sink ?? [])];
  // A stream keeps what has been read. An export may cover other vhosts too, so its queues need not exist.
  const defined = app.definitions?.queues.filter((queue) => queue.arguments['x-queue-type'] !== 'stream') ?? [];
  const queues = [...new Set([...named, ...defined.map(({ name }) => name)])];
  if (queues.length === 0) return undefined;
  return async () => {
    const depths = await workspace.depths(queues);
    const absent = (depths.size === 0 ? queues : named).find((queue) => !depths.has(queue));
    const silent = [...depths].find(([, depth]) => depth === undefined)?.[0];
    if (absent !== undefined || silent !== undefined) {
      const text =
        absent === undefined
          ? `the queue ${silent} would not say what it holds`
          : `there is no queue ${absent} in this vhost`;
      return { check: { name: 'queues', status: 'inconclusive', text }, blindSpot: text };
    }
    const held = [...depths].flatMap(([name, depth]) =>
      depth!.total > 0 ? `${name} holds ${plural(depth!.total, 'message')}` : [],
    );
    const blindSpot = held.length > 0 ? firstFew(held) : undefined;
    const text = blindSpot ?? `no message waits in ${firstFew([...depths.keys()])}`;
    return { check: { name: 'queues', status: 'pass', text }, blindSpot };
  };
}

function firstFew(items: string[]): string {
  return [...items.slice(0, QUEUES_NAMED), ...(items.length > QUEUES_NAMED ? ['…'] : [])].join(', ');
}
