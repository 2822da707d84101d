import type { History } from '../model/history.js';
import { type CheckResult, OFFENDING_CLASSES, type RunResult, worst } from '../model/result.js';
import type { Check } from './checks/check.js';
import { checkClasses } from './checks/classes.js';
import { checkEnding } from './checks/ending.js';
import { checkFaults, mootReason } from './checks/faults.js';
import { checkLedgers } from './checks/ledgers.js';
import { checkLimits } from './checks/limits.js';
import { checkTraffic } from './checks/traffic.js';

import { factsOf } from './facts.js';
import { diagnose } from './findings/all.js';
import { storiesOf } from './story.js';
import { tally } from './tally.js';
import { faultResults, inconsistencyWindow } from './timing.js';

const CHECKS: Check[] = [
  ({ history }) => checkLedgers(history.listings),
  checkTraffic,
  checkEnding,
  checkFaults,
  checkClasses,
  checkLimits,
];

/** A run's whole result, from its history alone. */
export function judge(history: History): RunResult {
  const { plan, ending, dir, notes } = history;
  const facts = factsOf(history);
  const measured = {
    ...tally(facts.classes, history.ids),
    faults: faultResults(history, facts.wire),
    windowMs: inconsistencyWindow(facts.wire),
  };
  const checks: CheckResult[] =
    ending.reason === 'skipped'
      ? [{ name: 'fault', status: 'inconclusive', text: ending.detail }]
      : CHECKS.flatMap((check) => check(facts, measured));
  const verdict = worst(checks.map(({ status }) => status));
  const failing = OFFENDING_CLASSES.filter((name) =>
    checks.some((check) => check.name === name && check.status === 'fail'),
  );
  const { findings, offender } = diagnose(facts, failing);
  const restarts = new Map<string, number>();
  for (const note of notes)
    if (note.type === 'process-start' && note.restart)
      restarts.set(note.process, (restarts.get(note.process) ?? 0) + 1);
  const skip = plan.skippable && verdict === 'inconclusive' ? skipReason(history, checks) : undefined;
  return {
    scenario: plan.scenario,
    app: plan.app,
    verdict: skip ? 'skipped' : verdict,
    reasons: skip
      ? [skip]
      : checks.filter(({ status }) => status === verdict && status !== 'pass').map(({ text }) => text),
    seed: plan.seed,
    dir,
    broker: plan.broker,
    ...measured,
    findings,
    checks,
    caveats: verdict === 'pass' ? [...new Set(plan.faults.flatMap(({ caveat }) => caveat ?? []))] : [],
    restarts: Object.fromEntries(restarts),
    durationMs: Math.round(ending.atMs),
    story: offender === undefined ? undefined : storiesOf(facts, [offender])[0],
    replay: plan.replay,
  };
}

/** A run is skipped only where its one doubt is that its faults had nothing to act on. */
function skipReason(history: History, checks: CheckResult[]): string | undefined {
  if (history.ending.reason === 'skipped') return history.ending.detail;
  if (checks.some(({ name, status }) => status !== 'pass' && name !== 'fault')) return undefined;
  const { faults } = history.plan;
  const reasons = faults.map((_, index) => mootReason(history, index));
  return (
    reasons.find((reason, index) => reason && !faults[index]!.optional) ??
    (reasons.every(Boolean) ? reasons[0] : undefined)
  );
}
