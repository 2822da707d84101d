import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FAULTS } from '../../src/faults/all.js';
import { Agenda } from '../../src/hunt/agenda.js';
import { combinations } from '../../src/hunt/combinations.js';
import type { Planned } from '../../src/hunt/plan.js';
import { chooseJobs } from '../../src/hunt/side-by-side.js';
import { describeTrial, scenarioOf } from '../../src/hunt/trial.js';
import { loadApp } from '../../src/spec/app.js';
import { loadScenario } from '../../src/spec/scenario.js';
import { appFile, ledger } from '../support/apps.js';
import { moves, plan, someCombinations } from './plans.js';

test('the plan uses every fault, and holds no trial twice', () => {
  const trials = plan();
  const used = new Set(trials.flatMap(({ faults }) => faults.map(({ fault }) => fault)));
  expect(used).toEqual(new Set(FAULTS.map(({ name }) => name)));
  expect(new Set(trials.map(({ faults }) => JSON.stringify(faults))).size).toBe(trials.length);
});

test.each([
  ['no-confirms', 'lose-publish'],
  ['auto-ack', 'lose-delivery'],
  ['no-heartbeat', 'blackhole'],
  ['transient-messages', 'kill-broker'],
])('the finding %s puts %s first', (finding, fault) => {
  expect(plan({ findings: [finding] })[0]!.faults[0]!.fault).toBe(fault);
});

test('every trial is a valid scenario file', () => {
  for (const trial of [...plan(), ...someCombinations(1, 300)]) {
    const { text } = scenarioOf(trial, undefined);
    expect(loadScenario('trial.yaml', text).faults, text).toHaveLength(trial.faults.length);
  }
});

test('the seed decides the combinations, and some strike during a recovery', () => {
  expect(someCombinations(7, 50)).toEqual(someCombinations(7, 50));
  expect(someCombinations(7, 50)).not.toEqual(someCombinations(8, 50));
  expect(someCombinations(7, 50).flatMap(({ faults }) => faults.map(({ at }) => at))).toContain('recovery');
});

test('shards have no overlap and no gap, even with seeds and baselines of their own', () => {
  const machine = fc.record({ seed: fc.nat(), reach: fc.constantFrom(1, 0.98, 0.5) });
  const property = fc.property(fc.array(machine, { minLength: 1, maxLength: 9 }), (machines) => {
    const shards = machines.map(({ seed, reach }, at) => {
      const shard = { index: at + 1, count: machines.length };
      const agenda = new Agenda(plan({ reach }), combinations(moves({ reach }), 200, seed), shard, () => false);
      const taken: Planned[] = [];
      while (agenda.notReached.length > 0) taken.push(agenda.take(() => true)!);
      return taken;
    });
    const planned = shards.flat().filter(({ stage }) => stage !== 'combinations');
    expect(planned.map(describeTrial).toSorted()).toEqual(plan().map(describeTrial).toSorted());
    const distinct = shards.flatMap((trials) => [...new Set(trials.map(describeTrial))]);
    expect(new Set(distinct).size).toBe(distinct.length);
  });
  fc.assert(property, { seed: 8, numRuns: 20 });
});

const fixedLedger = { ledgers: { accepted: ledger('accepted'), applied: { file: 'applied.log' } } };

test.each([
  [{}, 4, false, 4],
  [{}, 4, true, 1],
  [fixedLedger, 4, false, 1],
  [{ setup: './reset.sh' }, undefined, false, 1],
  [{ setup: './reset.sh' }, 4, false, 4],
])('an app with %j, --jobs %s and an external broker %s runs %i at a time', (changes, asked, isExternal, jobs) => {
  const pace = chooseJobs(loadApp(appFile(changes), { purpose: 'drill' }), asked, isExternal);
  expect([pace.jobs, pace.oneAtATime !== undefined]).toEqual([jobs, jobs === 1]);
});
