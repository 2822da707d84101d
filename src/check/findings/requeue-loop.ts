import { EVENT } from '../../model/events.js';
import { CODE } from '../classify.js';
import type { Facts } from '../facts.js';
import { type Detector, usesOf } from './suspicion.js';

/** Deliveries that make a loop: more than RabbitMQ's default limit allows; of a message that ends badly; with a restart between each two. */
const LOOP = { endless: 25, requeued: 10, crashed: 3 };

export const requeueLoop: Detector = (facts) => {
  const { wire, history, classes } = facts;
  const isKept = (id: number): boolean =>
    classes.services.every(({ codes }) => codes[id] === CODE.applied || codes[id] === CODE.parked);
  const loops = (id: number): boolean =>
    wire.deliveries[id]! > LOOP.endless + classes.services.length ||
    (wire.deliveries[id]! > LOOP.requeued && wire.has(id, EVENT.requeue) && !isKept(id)) ||
    (!isKept(id) && isCrashingOn(facts, id));
  const looping = wire.deliveries.findIndex((_, id) => loops(id));
  if (looping === -1) return [];
  const times = `${wire.deliveries[looping]}${wire.deliveries[looping] === 255 ? ' or more' : ''}`;
  const how = wire.has(looping, EVENT.requeue) ? '' : ', and each time it crashed or lost its channel';
  const waitsBehind = (id: number): boolean =>
    wire.crossed(id) &&
    classes.services.some(({ codes }) => codes[id] === CODE.stalled && codes[looping] === CODE.stalled);
  return usesOf(facts, 'consume', () => true)
    .filter(({ ids }) => ids.has(looping))
    .map(({ process }) => ({
      code: 'requeue-loop',
      process,
      message: `"${history.ids.text(looping)}" was delivered to ${process} ${times} times${how}.`,
      fix: 'Catch what the handler throws. Count attempts, and after a few reject without requeue, into a dead-letter exchange.',
      leadsTo: ['stalled', 'lost'],
      touches: (id) => loops(id) || waitsBehind(id),
    }));
};

/** It came again and again with no answer, more often than the faults can account for. */
export function isCrashingOn({ wire }: Facts, id: number): boolean {
  const answered = wire.has(id, EVENT.ack) || wire.has(id, EVENT.reject) || wire.has(id, EVENT.requeue);
  return !answered && wire.cameAgain(id) && wire.deliveries[id]! >= LOOP.crashed + wire.strikes;
}
