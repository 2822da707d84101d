import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shrink } from '../../src/hunt/shrink.js';
import { scenarioOf, type Trial } from '../../src/hunt/trial.js';
import { loadScenario } from '../../src/spec/scenario.js';
import { someCombinations } from './plans.js';

const SEEDED = { seed: 8, numRuns: 200 };
const trials = fc
  .tuple(fc.nat(), fc.integer({ min: 1, max: 5000 }))
  .map(([seed, messages]): Trial => someCombinations(seed, 1, messages)[0]);
const namesOf = ({ faults }: Trial) => faults.map(({ fault }) => fault);

/** A failing trial, with the faults and the fewest messages that its bug needs. */
const bugs = trials.chain((trial) =>
  fc.record({
    trial: fc.constant(trial),
    needed: fc.subarray([...new Set(namesOf(trial))], { minLength: 1 }),
    fewest: fc.integer({ min: 1, max: trial.messages }),
  }),
);

const shrinkBy = (trial: Trial, fails: (trial: Trial) => boolean) =>
  shrink(trial, async (candidates) => candidates.find(fails));

test('it keeps just the faults that the bug needs, and little more than the messages', () =>
  fc.assert(
    fc.asyncProperty(bugs, async ({ trial, needed, fewest }) => {
      const fails = (one: Trial) => one.messages >= fewest && needed.every((name) => namesOf(one).includes(name));
      const ladder = await shrinkBy(trial, fails);
      expect(ladder.filter(fails)).toEqual(ladder);
      expect(namesOf(ladder[0]!).toSorted()).toEqual(needed.toSorted());
      expect(ladder[0]!.messages).toBeLessThan(2.5 * fewest);
      expect(ladder[0]!.faults.filter(({ times, optional }) => times ?? optional)).toEqual([]);
    }),
    SEEDED,
  ));

test('whatever fails, it ends, never grows, and runs only valid scenarios', () =>
  fc.assert(
    fc.asyncProperty(trials, fc.infiniteStream(fc.boolean()), async (trial, coin) => {
      const tried: Trial[] = [];
      const ladder = await shrinkBy(trial, (one) => tried.push(one) > 0 && coin.next().value);
      for (const one of [...tried, ...ladder]) {
        const { faults, messages } = loadScenario('trial.yaml', scenarioOf(one, undefined).text);
        expect(faults.length).toBeLessThanOrEqual(trial.faults.length);
        expect(messages).toBeLessThanOrEqual(trial.messages);
      }
    }),
    { ...SEEDED, numRuns: 60 },
  ));

test('it does not blame a fault for what too few messages do by themselves', () =>
  fc.assert(
    fc.asyncProperty(trials, async (trial) => {
      const [smallest] = await shrinkBy(trial, (one) => one.faults.length > 0 || one.messages < trial.messages);
      expect([smallest!.faults.length, smallest!.messages]).toEqual([1, trial.messages]);
    }),
    SEEDED,
  ));

test('a stand-in takes the place of a race, and of nothing else', async () => {
  const [race, sharp] = ['cut', 'lose-ack'].map((fault): Trial => ({
    faults: [{ fault, at: { ack: '30%' } }],
    messages: 200,
  }));
  const smallestIfItNeeds = async (fewest: number) => {
    const fails = (one: Trial) =>
      namesOf(one).includes('lose-ack') || (one.faults.length > 0 && one.messages >= fewest);
    return (await shrink(race!, async (candidates) => candidates.find(fails), [sharp!]))[0];
  };
  expect(await smallestIfItNeeds(2)).toEqual({ ...race, messages: 2 });
  expect(await smallestIfItNeeds(50)).toEqual({ ...sharp, messages: 1 });
});

test('a failure that needs no fault is left with none', () =>
  fc.assert(
    fc.asyncProperty(trials, async (trial) => {
      expect(await shrinkBy(trial, () => true)).toEqual([{ faults: [], messages: trial.messages }]);
    }),
    SEEDED,
  ));
