import fc from 'fast-check';
import { expect, test } from 'vitest';
import { classify, type Evidence, OUTCOMES } from '../../src/check/classify.js';

const IDS = 8;
const rows = fc.array(fc.nat(IDS - 1), { maxLength: 12 });
const outcomes = (evidence: Evidence) =>
  classify(evidence).services.map(({ codes }) => [...codes].map((code) => OUTCOMES[code]));

test('each id gets the first class that fits', () => {
  fc.assert(
    fc.property(
      fc.record({ accepted: rows, applied: rows, waiting: rows, parked: rows }),
      fc.boolean(),
      ({ accepted, applied, waiting, parked }, flip) => {
        const byTheBook = (id: number) => {
          const times = applied.filter((row) => row === id).length;
          if (times > 0 && !accepted.includes(id)) return 'unexpected';
          if (times > 1) return 'duplicated';
          if (waiting.includes(id)) return 'stalled';
          if (times === 1) return 'applied';
          if (!accepted.includes(id)) return 'none';
          return parked.includes(id) ? 'parked' : 'lost';
        };
        const places = [
          { makes: 'stalled', ids: waiting, owner: 'unknown' } as const,
          { makes: 'parked', ids: parked, owner: 'unknown' } as const,
        ];
        const evidence = {
          idCount: IDS,
          accepted,
          services: [{ name: '', applied }],
          places: flip ? places.toReversed() : places,
          missing: 'lost' as const,
        };
        expect(outcomes(evidence)).toEqual([[...Array(IDS).keys()].map(byTheBook)]);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test('with several services, each parked copy excuses one missing effect and no more', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 2, maxLength: 5 }), fc.nat(5), (applies, copies) => {
      const services = applies.map((does, index) => ({ name: `s${index}`, applied: does ? [0] : [] }));
      const places = [{ makes: 'parked', ids: Array(copies).fill(0), owner: 'unknown' } as const];
      const lost = outcomes({ idCount: 1, accepted: [0], services, places, missing: 'lost' }).filter(
        ([outcome]) => outcome === 'lost',
      );
      expect(lost).toHaveLength(Math.max(0, applies.filter((does) => !does).length - copies));
    }),
    { seed: 2, numRuns: 500 },
  );
});

test("a copy in one service's queue does not excuse another's loss", () => {
  const services = [
    { name: 'mail', applied: [] },
    { name: 'points', applied: [] },
  ];
  const places = [{ makes: 'parked', ids: [0], owner: { service: 'points' } } as const];
  expect(outcomes({ idCount: 1, accepted: [0], services, places, missing: 'lost' })).toEqual([['lost'], ['parked']]);
});

test('an id applied 256 times is still duplicated', () => {
  const services = [{ name: '', applied: Array(256).fill(0) }];
  expect(outcomes({ idCount: 1, accepted: [0], services, places: [], missing: 'lost' })).toEqual([['duplicated']]);
});
