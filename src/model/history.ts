import type { Lane, Note } from './events.js';
import type { IdTable } from './id-table.js';
import type { Limits, MessageClass } from './result.js';
import type { BrokerInfo, Topology } from './topology.js';

export interface PlannedFault {
  fault: string;
  /** Its trigger, in words. */
  when: string;
  /** The run can pass without it, provided that some other fault hit. */
  optional: boolean;
  /** Messages that it hits may end parked. */
  poisons?: boolean;
  /** What a pass does not prove. */
  caveat?: string;
}

/** What a run set out to do. */
export interface Plan {
  scenario: string;
  description: string;
  app: string;
  seed: number;
  startedAt: string;
  broker: BrokerInfo;
  messages: number;
  idSelector: string;
  faults: PlannedFault[];
  allow: MessageClass[];
  limits: Limits;
  deadLetterQueues?: string[];
  /** A run with nothing to act on is skipped, not inconclusive. */
  skippable: boolean;
  replay: string;
}

export interface Ending {
  reason: 'settled' | 'no-progress' | 'timeout' | 'load-failing' | 'obstructed' | 'skipped';
  detail: string;
  /** When relcheck began to stop the app. */
  atMs: number;
  topology: Topology;
  /** A selector that would have matched the accepted ledger, where the app file's did not. */
  betterSelector?: string;
}

/** In a run that was cut short, an id that is still on its way looks just like one that is stuck or lost. */
export function wasCutShort({ reason }: Ending): boolean {
  return reason === 'timeout' || reason === 'load-failing' || reason === 'obstructed';
}

export type LedgerKind = 'accepted' | 'applied' | 'pending' | 'parked';

/** The ids that one place held when the run ended, one a row or message. */
export interface Listing {
  place: LedgerKind | 'queue';
  /** The service of a ledger, or empty; the name of a queue. */
  name: string;
  ids: Uint32Array;
  /** Why a ledger could not be read. */
  error?: string;
  /** Rows of ids that were not asked about. They are left out of `ids`. */
  leftOut?: number;
  /** Ids that a ledger held before the run. They are left out of `ids`. */
  earlier?: number;
  /** Ids that an `applied` ledger held before the run and did not gain in it, although they crossed the wire. */
  reused?: number[];
  /** The queue that these dead letters came from. */
  diedIn?: string;
  /** Messages with no id where the selector points. */
  unreadable?: number;
  /** Messages that the queue holds and that could not be looked at. */
  hidden?: number;
  /** The queue would not even tell its depth. */
  unavailable?: boolean;
}

/** All that a run recorded. Checks are pure functions of it. */
export interface History {
  dir: string;
  plan: Plan;
  ids: IdTable;
  lanes: Lane[];
  notes: Note[];
  /** Blocks for `visitEvents`, in order of time. They are read as they are needed, since there may be millions. */
  events(): Iterable<Int32Array>;
  listings: Listing[];
  ending: Ending;
}
