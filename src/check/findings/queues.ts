import { EVENT, isOwnClient } from '../../model/events.js';
import { isDeadEnd, type QueueRole } from '../../model/queue-roles.js';
import { deadLetterExchange, hasLengthLimit } from '../../model/topology.js';
import type { Facts } from '../facts.js';
import { CRASHES, type Detector, type Suspicion, usesOf } from './suspicion.js';

const DIRECT_REPLIES = 'amq.rabbitmq.reply-to';
const DEFAULT_DELIVERY_LIMIT = 20;
/** A limit this high is how people say "none" on every version. */
const AS_GOOD_AS_NONE = 1_000_000;

/** The queues that the accepted messages go through, which leaves out a client's helper queues. */
function workQueues(facts: Facts): QueueRole[] {
  const candidates = facts.queues.filter(({ role }) => role === 'work' || role === 'retry');
  if (candidates.filter(({ role }) => role === 'work').length <= 1) return candidates;
  const used = new Set(usesOf(facts, 'consume', () => true).flatMap(({ lanes }) => lanes.map(({ queue }) => queue)));
  return candidates.filter(
    ({ name, role, consumers }) => role === 'retry' || used.has(name) || consumers.some(isOwnClient),
  );
}

function majorVersion({ history }: Facts): number {
  return Number.parseInt(history.plan.broker.version);
}

export const queueRisks: Detector = (facts) =>
  workQueues(facts).flatMap((queue) => {
    const process = queue.consumers.find((name) => !isOwnClient(name));
    // Policies on the user's broker cannot be seen over AMQP, and one of them may well set the exchange.
    const deadLettering = facts.history.plan.broker.external ? [] : deadLetterRisks(queue, facts);
    return [...durabilityRisks(queue, facts), ...deadLettering].map((risk) => ({
      process,
      leadsTo: ['lost'],
      touches: (id) => facts.wire.crossed(id),
      ...risk,
    }));
  });

/** A client that lets the broker name its queue gets a new one at each connection, and the old one is in no topology. */
export const vanishedQueues: Detector = (facts) => {
  const isGone = (name: string): boolean => !facts.queues.some((queue) => queue.name === name);
  const told = workQueues(facts).flatMap(({ temporary, consumers }) => (temporary ? consumers : []));
  return usesOf(facts, 'consume', ({ queue }) => isGone(queue) && queue !== DIRECT_REPLIES)
    .filter(({ process }) => !told.includes(process))
    .map(({ process, lanes }) => ({
      code: 'transient-queue',
      process,
      message: `The queue ${lanes[0]!.queue}, which ${process} consumed, is gone with its messages, as an exclusive or auto-delete queue is when its consumer goes.`,
      fix: 'Give it a name, and declare it durable, and neither exclusive nor auto-delete.',
      leadsTo: ['lost'],
      touches: (id) => facts.wire.crossed(id),
      onlyIfGuilty: true,
    }));
};

type Risk = Pick<Suspicion, 'code' | 'message' | 'fix'> & Partial<Suspicion>;

function durabilityRisks({ name, durable, temporary, type }: QueueRole, facts: Facts): Risk[] {
  if (!durable || temporary) {
    const message = `The queue ${name} is ${durable ? 'exclusive or auto-delete' : 'not durable'}, so it goes, with its messages, when ${temporary ? 'its consumer' : 'the broker'} does.`;
    return [
      {
        code: 'transient-queue',
        message,
        fix: 'Declare it durable, and neither exclusive nor auto-delete.',
        under: temporary ? undefined : CRASHES,
      },
    ];
  }
  if (type !== 'classic') return [];
  const fix = 'Use a quorum queue.';
  const noSync = `The queue ${name} is classic, and from RabbitMQ 4.0 a classic queue confirms a persistent message before it is synced to disk.`;
  const oneNode = `The queue ${name} is classic, so it lives on one node, and what is published while that node is away may be confirmed and dropped.`;
  return [
    ...(majorVersion(facts) >= 4
      ? [
          {
            code: 'classic-queue-no-fsync',
            message: noSync,
            fix,
            under: ['power-loss', 'kill-broker'],
            onlyIfGuilty: true,
          },
        ]
      : []),
    ...(facts.history.plan.broker.nodes > 1
      ? [{ code: 'classic-queue-one-node', message: oneNode, fix, under: CRASHES, onlyIfGuilty: true }]
      : []),
  ];
}

function deadLetterRisks(queue: QueueRole, facts: Facts): Risk[] {
  const { name, settings, type } = queue;
  const { wire, history } = facts;
  const exchange = deadLetterExchange(queue);
  if (exchange !== undefined) {
    const touches = (id: number): boolean =>
      wire.crossed(id) && (!wire.has(id, EVENT.ack) || wire.has(id, EVENT.reject) || queue.role === 'retry');
    if (isDeadEnd(history.ending.topology, queue)) {
      return [
        {
          code: 'dlx-routes-nowhere',
          message: `The dead letters of ${name} go to the exchange "${exchange}", which routes them to no queue.`,
          fix: 'Declare that exchange, and bind a queue to it with the dead-letter routing key.',
          leadsTo: ['lost', 'stalled'],
          touches,
        },
      ];
    }
    if (settings['dead-letter-strategy'] === 'at-least-once' && settings.overflow === 'reject-publish') return [];
    const fix =
      'On a quorum queue set x-dead-letter-strategy to at-least-once, together with x-overflow reject-publish.';
    const message = `The queue ${name} dead-letters at most once, so a dead letter that finds no queue at that moment is dropped.`;
    return [
      {
        code: 'at-most-once-dlx',
        message,
        fix,
        under: ['unbind', ...CRASHES],
        touches: (id) => touches(id) && (wire.has(id, EVENT.reject) || wire.has(id, EVENT.requeue)),
        onlyIfGuilty: true,
      },
    ];
  }
  const fix = 'Give the queue a dead-letter exchange with a queue bound to it.';
  const risks: Risk[] = [];
  const limit = Number(settings['delivery-limit'] ?? (majorVersion(facts) >= 4 ? DEFAULT_DELIVERY_LIMIT : -1));
  if (type === 'quorum' && limit >= 0 && limit < AS_GOOD_AS_NONE) {
    const message = `The queue ${name} has a delivery limit of ${limit}${settings['delivery-limit'] === undefined ? " (RabbitMQ's default)" : ''} and no dead-letter exchange, so it drops a message that keeps failing.`;
    risks.push({ code: 'no-dlx', message, fix, touches: (id) => wire.deliveries[id]! > limit });
  }
  if (settings['message-ttl'] !== undefined) {
    risks.push({
      code: 'no-dlx',
      message: `The queue ${name} has a TTL and no dead-letter exchange, so it drops a message that waits too long.`,
      fix,
      touches: (id) => wire.has(id, EVENT.publish) && !wire.has(id, EVENT.ack) && !wire.has(id, EVENT.reject),
    });
  }
  if (hasLengthLimit(queue) && !String(settings.overflow).startsWith('reject-publish')) {
    risks.push({
      code: 'no-dlx',
      message: `The queue ${name} has a length limit and no dead-letter exchange, so when it is full it drops its oldest messages.`,
      fix: `Set x-overflow to reject-publish. Or: ${fix}`,
      touches: (id) => wire.has(id, EVENT.publish) && !wire.has(id, EVENT.deliver),
    });
  }
  risks.push({
    code: 'no-dlx',
    message: `Messages were rejected from ${name}, which has no dead-letter exchange, so the broker dropped them.`,
    fix,
    touches: (id) => wire.has(id, EVENT.reject),
    onlyIfGuilty: true,
  });
  return risks;
}
