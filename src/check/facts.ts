import { type History, wasCutShort } from '../model/history.js';
import { type QueueRole, queueRoles } from '../model/queue-roles.js';
import { type Classes, classify } from './classify.js';
import { runEvidence } from './evidence.js';
import { mismatchIn } from './mismatch.js';
import { Wire } from './wire.js';

/** A history, and what follows from it before any judgement. */
export interface Facts {
  history: History;
  wire: Wire;
  queues: QueueRole[];
  classes: Classes;
  /** Why the ledgers and the wire cannot be held against each other at all. */
  mismatch?: string;
  /** Why ids that are missing are not called lost. */
  blindSpot?: string;
}

export function factsOf(history: History): Facts {
  const wire = new Wire(history);
  const queues = queueRoles(history.ending.topology, history.lanes, history.plan.deadLetterQueues);
  const { blindSpot, ...evidence } = runEvidence(history, queues, wire);
  const mismatch = mismatchIn(history, wire);
  const unsure = mismatch !== undefined || wasCutShort(history.ending);
  return {
    history,
    wire,
    queues,
    classes: classify(unsure ? { ...evidence, missing: 'unplaced' } : evidence),
    mismatch,
    blindSpot,
  };
}
