import type { Finding, OffendingClass } from '../../model/result.js';
import { idsWith } from '../classify.js';
import type { Facts } from '../facts.js';
import { channelNotReopened, noHeartbeat } from './connections.js';
import { autoAck, badAck, consumerGone, noPrefetch, requeueLoop } from './consuming.js';
import { earlyAck } from './early-ack.js';
import { notResent } from './not-resent.js';
import { outcomes } from './outcomes.js';
import { noConfirms, noMandatory, transientMessages } from './publishing.js';
import { queueRisks } from './queues.js';
import type { Detector, Suspicion } from './suspicion.js';

/** Of two findings that account for an id, the earlier is the deeper cause. */
const DETECTORS: Detector[] = [
  noHeartbeat,
  badAck,
  channelNotReopened,
  consumerGone,
  notResent,
  noMandatory,
  transientMessages,
  earlyAck,
  noConfirms,
  requeueLoop,
  autoAck,
  queueRisks,
  outcomes,
  noPrefetch,
];

/** Those that explain the failure come first. */
export function findingsOf(facts: Facts, failing: OffendingClass[]): Finding[] {
  const struck = facts.history.plan.faults
    .filter((_, index) => facts.wire.hits[index]!.size > 0)
    .map(({ fault }) => fault);
  const suspicions = DETECTORS.flatMap((detect) => detect(facts));
  const possible = suspicions.filter(({ under }) => !under || under.some((fault) => struck.includes(fault)));
  const blame = new Map<Suspicion | undefined, number>();
  for (const name of failing) {
    for (const id of idsWith(facts.classes, name)) {
      const culprit = possible.find(({ leadsTo, touches }) => leadsTo.includes(name) && touches(id));
      blame.set(culprit, (blame.get(culprit) ?? 0) + 1);
    }
  }
  return suspicions
    .filter((suspicion) => !suspicion.onlyIfGuilty || blame.has(suspicion))
    .map((suspicion) => ({
      code: suspicion.code,
      process: suspicion.process,
      message: suspicion.message,
      fix: suspicion.fix,
      explains: blame.get(suspicion) ?? 0,
    }))
    .toSorted((a, b) => b.explains - a.explains);
}
