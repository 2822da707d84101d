import { killProcess } from '../faults/app/kill-process.js';
import type { Stage } from '../model/hunt-result.js';
import { entriesOf, isShortened, type Move } from './moves.js';
import { type Entry, extraMs, isBrokerWide, type Trial, USUAL_PERCENT } from './trial.js';

export interface Planned extends Trial {
  stage: Stage;
}

/** Finer than a timer can go is the business of `midMessage`. */
const COARSE_DELAYS_MS = [3, 1, 10, 30];
const FINE_DELAYS_MS = [2, 5, 20, 60];
const SWEEP_KILLS = 4;
/** Longer than most timeouts that clients set on a confirm or a connection. */
const LONG_MS = 3000;
/** Only to rank trials by. A measured time would give each shard an order of its own. */
const USUAL_RUN_MS = 700;

/** The trials that do not depend on the seed, in order. `isDear` are moves that need another kind of broker. */
export function planTrials(moves: Move[], messages: number, isDear: (move: Move) => boolean): Planned[] {
  const ranked = (stage: Stage, choices: [Move, Entry[]][]): Planned[] =>
    choices
      .map(([move, faults]) => {
        const worth = isDear(move) ? 0 : move.odds / (USUAL_RUN_MS + extraMs({ faults, messages }));
        return { worth, planned: { stage, faults, messages } };
      })
      .toSorted((a, b) => b.worth - a.worth)
      .map(({ planned }) => planned);
  const at =
    (position: number, changes?: Partial<Entry>) =>
    (move: Move): [Move, Entry[]] => [move, entriesOf(move, position, changes)];
  // While a broker-wide fault runs nothing else can, and the step that sets it off hardly matters.
  const canWait = (move: Move): boolean =>
    isDear(move) || (isBrokerWide({ fault: move.fault.name }) && !move.isFirstChoice);
  const plain = moves.filter(({ probe }) => !probe.partner && !probe.settings);
  const kills = plain.filter(({ fault }) => fault === killProcess);
  const sweep = (chosen: Move[], delays: number[]): Planned[] =>
    delays.flatMap((ms) => ranked('sweep', chosen.map(at(USUAL_PERCENT, { after: `${ms}ms`, times: SWEEP_KILLS }))));
  return [
    ...ranked('steps', moves.filter((move) => !canWait(move)).map(at(USUAL_PERCENT))),
    ...sweep(
      kills.filter(({ isFirstChoice }) => isFirstChoice),
      [...COARSE_DELAYS_MS, ...FINE_DELAYS_MS],
    ),
    ...sweep(
      kills.filter(({ isFirstChoice }) => !isFirstChoice),
      COARSE_DELAYS_MS,
    ),
    ...ranked('variations', [
      // Nothing comes after the last message to push it along.
      ...plain.filter(({ fault }) => fault.on || fault === killProcess).map(at(100)),
      ...moves
        .filter((move) => move.isFirstChoice && isShortened(move))
        .map((move) => at(USUAL_PERCENT, { for: `${Math.max(LONG_MS, move.fault.forMs!)}ms` })(move)),
      ...moves.filter(canWait).map(at(USUAL_PERCENT)),
    ]),
  ];
}
