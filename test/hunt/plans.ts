import { combinations } from '../../src/hunt/combinations.js';
import { movesOf } from '../../src/hunt/moves.js';
import { planTrials } from '../../src/hunt/plan.js';
import type { Site } from '../../src/hunt/survey.js';

const STEPS = { shop: ['publish', 'confirm'], points: ['deliver', 'ack'] } as const;
const APP = { processes: [], dependencies: { database: { stop: 'true', start: 'true' } } };

/** The moves for a producer and a consumer, each of which sees this share of the messages. */
export function moves({ reach = 1, findings = [] as string[] } = {}) {
  const sites = Object.entries(STEPS).flatMap(([process, steps]) =>
    steps.flatMap((step): Site[] => [
      { process, step, reach },
      { step, reach },
    ]),
  );
  return movesOf(APP, sites, findings);
}

export function plan(baseline?: Parameters<typeof moves>[0]) {
  return planTrials(moves(baseline), 200, () => false);
}

export function someCombinations(seed: number, count: number, messages = 200) {
  const endless = combinations(moves(), messages, seed);
  return Array.from({ length: count }, () => endless.next().value);
}
