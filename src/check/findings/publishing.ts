import type { PublishLane } from '../../model/events.js';
import type { History } from '../../model/history.js';
import { reachableQueues } from '../../model/topology.js';
import type { Facts } from '../facts.js';
import { CRASHES, type Detector, usesOf } from './suspicion.js';

export const noConfirms: Detector = (facts) => {
  const { lanes } = facts.history;
  const confirming = new Set(
    lanes.flatMap((lane) =>
      lane.role === 'publish' && lane.safety !== 'none' ? `${lane.connection}.${lane.channel}` : [],
    ),
  );
  const isEarly = (lane: PublishLane): boolean => confirming.has(`${lane.connection}.${lane.channel}`);
  return [false, true].flatMap((early) =>
    usesOf(facts, 'publish', (lane) => lane.safety === 'none' && isEarly(lane) === early).map(
      ({ process, ids, evidence }) => {
        const mayTouch = (id: number): boolean => ids.has(id) && facts.wire.isUndelivered(id);
        const wasDisturbed = hadTrouble(facts.history, process);
        // What it wrote into a dead connection was never seen. After a kill, an unseen id may never have been written.
        const wroteUnseen = wasDisturbed && !facts.history.plan.faults.some(({ fault }) => fault === 'kill-process');
        return {
          code: early ? 'publish-before-confirm-select' : 'no-confirms',
          process,
          message: `${process} published ${evidence} ${early ? 'before confirm.select' : 'without confirms'}, so it cannot know whether the broker has them.`,
          fix: 'Turn confirms on before the first publish, and count a message as sent only when its confirm has come.',
          leadsTo: ['lost' as const],
          // A confirm would not have saved a message that reached its queue.
          touches: (id: number) =>
            mayTouch(id)
              ? wasHit(facts, id, 'nack') || (wasDisturbed && !wasHit(facts, id, 'lose-delivery'))
              : wroteUnseen && !facts.wire.crossed(id),
          mayTouch,
        };
      },
    ),
  );
};

function wasHit({ history, wire }: Facts, id: number, name: string): boolean {
  return history.plan.faults.some(({ fault }, index) => fault === name && wire.hits[index]!.has(id));
}

/** Whether it crashed, or lost a channel or a connection that it had not closed itself. */
function hadTrouble({ notes, ending }: History, process: string): boolean {
  return notes.some(
    (note) =>
      (note.type === 'channel-error' ||
        (note.type === 'disconnect' && !note.cause.startsWith('the client')) ||
        (note.type === 'process-start' && note.restart)) &&
      note.process === process &&
      note.atMs < ending.atMs,
  );
}

export const transientMessages: Detector = (facts) => {
  const { topology } = facts.history.ending;
  // A quorum queue or a stream writes every message down, whatever the message says.
  const forgetful = new Set(
    topology.queues.filter(({ type }) => type !== 'quorum' && type !== 'stream').map(({ name }) => name),
  );
  const atRisk = (lane: PublishLane): boolean =>
    !lane.persistent && reachableQueues(topology, lane.exchange, lane.routingKey).some((name) => forgetful.has(name));
  return usesOf(facts, 'publish', atRisk).map(({ process, ids, evidence }) => ({
    code: 'transient-messages',
    process,
    message: `${process} published ${evidence} as transient, and a classic queue forgets those when the broker stops.`,
    fix: 'Publish with delivery mode 2 (persistent), or use a quorum queue.',
    leadsTo: ['lost'],
    under: CRASHES,
    touches: (id) => ids.has(id),
  }));
};

export const noMandatory: Detector = (facts) => {
  const caught = new Set(
    facts.history.ending.topology.exchanges.filter(({ alternate }) => alternate).map(({ name }) => name),
  );
  return usesOf(facts, 'publish', (lane) => !lane.mandatory && !caught.has(lane.exchange)).map(
    ({ process, ids, evidence }) => ({
      code: 'no-mandatory',
      process,
      message: `${process} published ${evidence} without mandatory, so one that matches no binding is dropped and still confirmed.`,
      fix: 'Publish with mandatory and treat a return as not sent, or give the exchange an alternate exchange.',
      leadsTo: ['lost'],
      under: ['unroutable', 'unbind'],
      touches: (id) => ids.has(id) && facts.wire.isUndelivered(id),
    }),
  );
};
