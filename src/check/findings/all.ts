import type { Finding, OffendingClass } from '../../model/result.js';
import { idsWith } from '../classify.js';
import type { Facts } from '../facts.js';
import { channelNotReopened, noHeartbeat } from './connections.js';
import { autoAck, badAck, consumerGone, noPrefetch } from './consuming.js';
import { earlyAck } from './early-ack.js';
import { notResent } from './not-resent.js';
import { outcomes } from './outcomes.js';
import { noConfirms, noMandatory, transientMessages } from './publishing.js';
import { queueRisks, vanishedQueues } from './queues.js';
import { requeueLoop } from './requeue-loop.js';
import { strangersTo } from './services.js';
import type { Detector, Suspicion } from './suspicion.js';

/** Of two findings that account for an id, the earlier is the deeper cause. */
const DETECTORS: Detector[] = [
  noHeartbeat,
  badAck,
  channelNotReopened,
  consumerGone,
  earlyAck,
  notResent,
  noMandatory,
  transientMessages,
  noConfirms,
  requeueLoop,
  autoAck,
  queueRisks,
  vanishedQueues,
  outcomes,
  noPrefetch,
];

export interface Diagnosis {
  /** Those that explain the failure come first. */
  findings: Finding[];
  /** An offending id: one that the leading finding explains, if there is such a finding. */
  offender?: number;
}

export function diagnose(facts: Facts, failing: OffendingClass[]): Diagnosis {
  if (facts.mismatch) return { findings: [] };
  const struck = facts.history.plan.faults
    .filter((_, index) => facts.wire.hits[index]!.size > 0)
    .map(({ fault }) => fault);
  const suspicions = DETECTORS.flatMap((detect) => detect(facts));
  const possible = suspicions.filter(({ under }) => !under || under.some((fault) => struck.includes(fault)));
  const blame = new Map<Suspicion | undefined, { first: number; count: number }>();
  for (const [name, service] of failing.flatMap((name) =>
    facts.classes.services.map((service) => [name, service] as const),
  )) {
    const strangers = strangersTo(facts, service.name);
    const suspects = possible.filter(({ leadsTo, process = '' }) => leadsTo.includes(name) && !strangers.has(process));
    for (const id of idsWith({ services: [service] }, name)) {
      const culprit = suspects.find(({ touches }) => touches(id)) ?? suspects.find(({ mayTouch }) => mayTouch?.(id));
      if (!blame.has(culprit)) blame.set(culprit, { first: id, count: 0 });
      blame.get(culprit)!.count++;
    }
  }
  const explained = (suspicion: Suspicion): number => blame.get(suspicion)?.count ?? 0;
  const told = suspicions
    .filter((suspicion) => !suspicion.onlyIfGuilty || blame.has(suspicion))
    .toSorted((a, b) => explained(b) - explained(a));
  return {
    findings: told.map((suspicion) => {
      const { code, process, message, fix } = suspicion;
      return { code, process, message, fix, explains: explained(suspicion) };
    }),
    offender: (blame.get(told[0]) ?? blame.get(undefined))?.first,
  };
}
