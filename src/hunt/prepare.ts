import { killProcess } from '../faults/app/kill-process.js';
import { FAULTS } from '../faults/all.js';
import { needsOf, obstacleTo, unknownInApp } from '../drill/job.js';
import type { Shard } from '../model/result.js';
import { Agenda } from './agenda.js';
import { combinations } from './combinations.js';
import type { Logbook } from './logbook.js';
import { entriesOf, type Move, movesOf } from './moves.js';
import type { Judged } from './outcome.js';
import { planTrials } from './plan.js';
import type { Rig } from './rig.js';
import { sitesOf } from './survey.js';
import { type Entry, USUAL_PERCENT } from './trial.js';

/** Makes the agenda from the baseline, and notes in the logbook what does not apply. */
export function prepareAgenda(
  rig: Rig,
  { run, history, trial: { messages } }: Judged,
  logbook: Logbook,
  shard: Shard | undefined,
): Agenda {
  const all = movesOf(
    rig.app,
    sitesOf(history),
    run.findings.map(({ code }) => code),
  );
  const dear = new Set<Move>();
  const obstacleOf = (entry: Entry, move: Move): string | undefined => {
    const job = rig.jobOf({ messages, faults: [{ ...entry, at: { [move.site.step]: '1' } }] });
    const needs = needsOf(job.scenario);
    if (needs.has('power-switch')) dear.add(move);
    if (needs.has('cluster') && run.broker.nodes === 1 && !run.broker.external)
      return 'it needs a cluster: pass --nodes 3';
    const victim = entry.fault === killProcess.name && (entry.target ?? entry.process);
    if (rig.app.processes.some(({ name, restart }) => name === victim && restart === false))
      return `${victim} has restart: false`;
    return obstacleTo(job) ?? unknownInApp(job)?.cause;
  };
  const moves = all.filter((move) =>
    entriesOf(move, USUAL_PERCENT).every((entry) => {
      const why = obstacleOf(entry, move);
      if (why) logbook.notApplicable(entry, why);
      return !why;
    }),
  );
  for (const { name, on } of FAULTS) {
    if (all.some(({ fault, probe }) => fault.name === name || probe.partner?.fault === name)) continue;
    logbook.notApplicable(
      { fault: name },
      on ? `no process of the app has a ${on.join(' or ')} step` : 'the app has nothing for it to act on',
    );
  }
  return new Agenda(
    planTrials(moves, messages, (move) => dear.has(move)),
    combinations(
      moves.filter((move) => !dear.has(move)),
      messages,
      run.seed!,
    ),
    shard,
    logbook.isPointless,
  );
}
