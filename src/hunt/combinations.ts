import { type Random, seeded } from '../system/random.js';
import { entriesOf, type Move } from './moves.js';
import type { Planned } from './plan.js';
import { type Entry, isBrokerWide, omit } from './trial.js';

/** A broker-wide trial takes the time of some twenty others. */
const BROKER_WIDE_WEIGHT = 0.03;
const DELAYS_MS = [0, 0, 1, 3, 10, 30, 100];

/** Two or three moves a trial, without end: each later one during the recovery from the one before, or near it. */
export function* combinations(moves: Move[], messages: number, seed: number): Generator<Planned> {
  const random = seeded(seed);
  // Only one fault at a time may take the broker away.
  const followers = moves.filter(({ fault }) => !isBrokerWide({ fault: fault.name }));
  while (followers.length > 0) {
    const position = 5 + Math.floor(random() * 80);
    const first = draw(moves, random);
    const faults = entriesOf(first, position);
    for (let more = random() < 0.3 ? 2 : 1; more > 0; more--) {
      const [kind, delay] = [random(), DELAYS_MS[Math.floor(random() * DELAYS_MS.length)]!];
      const changes: Partial<Entry> = { optional: true, ...(delay > 0 && { after: `${delay}ms` }) };
      const [entry, ...partners] = entriesOf(draw(followers, random), position + Math.floor(random() * 10), changes);
      const once = omit(entry!, 'times', 'every');
      const previous = faults.at(-1)!;
      if (kind < 0.5 && partners.length === 0) {
        // Only a client that has lost something sets up again.
        const { process = once.process } = previous;
        const recovering = kind < 0.35 && (once.process === undefined || once.process === process);
        faults.push({ ...once, at: recovering ? 'recovery' : 'healed' });
      } else faults.push(entry!, ...partners.map((partner) => ({ ...partner, optional: true })));
    }
    yield { stage: 'combinations', faults, messages };
  }
}

function draw(moves: Move[], random: Random): Move {
  // The root keeps a hint from crowding out all else.
  const weightOf = ({ fault, odds }: Move): number =>
    Math.sqrt(odds) * (isBrokerWide({ fault: fault.name }) ? BROKER_WIDE_WEIGHT : 1);
  let left = random() * moves.reduce((sum, move) => sum + weightOf(move), 0);
  return moves.find((move) => (left -= weightOf(move)) < 0) ?? moves.at(-1)!;
}
