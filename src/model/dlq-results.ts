/** `unknown` where the broker will not tell. */
export type QueueType = 'classic' | 'quorum' | 'stream' | 'unknown';

export const AGES = [
  ['under 1m', 60_000],
  ['1m to 1h', 3_600_000],
  ['1h to 1d', 86_400_000],
  ['1d to 7d', 604_800_000],
  ['over 7d', Infinity],
] as const;

export type Age = (typeof AGES)[number][0] | 'unknown';

/** `reason` and `source` are null for a message that has no record of its death. */
export interface DeadLetterGroup {
  reason: string | null;
  source: string | null;
  age: Age;
  count: number;
}

export interface DeadLetterBody {
  id: string | null;
  reason: string | null;
  source: string | null;
  bytes: number;
  encoding: 'utf8' | 'base64';
  body: string;
  truncated: boolean;
}

interface QueueSeen {
  schemaVersion: 1;
  queue: string;
  type: QueueType;
  /** Ready messages at the start. Those that a consumer holds are not counted. */
  depth: number;
  read: number;
  /** Why no message was read, where reading would not have been safe. */
  notRead: string | null;
  warnings: string[];
}

export interface Listing extends QueueSeen {
  consumers: number;
  groups: DeadLetterGroup[];
  bodies: DeadLetterBody[];
  maxDepth: number | null;
  overMaxDepth: boolean;
}

/** Why a message that the filters chose was not sent. */
export type Obstacle = 'no-source' | 'missing' | 'full' | 'too-large' | 'user-id' | 'cc';

export interface RedriveResult extends QueueSeen {
  dryRun: boolean;
  /** Confirmed by the target, and removed. In a dry run, what would be. */
  moved: number;
  /** Passed over by a filter or the limit. */
  skipped: number;
  /** Chosen, and still in the queue. */
  failed: number;
  targets: { queue: string | null; outcome: 'moved' | Obstacle; count: number }[];
  durationMs: number;
}
