/**
 * What can happen to one message. Frames from a client are recorded as it sends them, and frames to it as it is sent
 * them. `accepted` and `applied` are recorded only where a ledger shows an id before the wire does.
 */
export const EVENT = {
  publish: 0,
  confirm: 1,
  nack: 2,
  return: 3,
  deliver: 4,
  redeliver: 5,
  ack: 6,
  reject: 7,
  requeue: 8,
  hit: 9,
  accepted: 10,
  applied: 11,
} as const;
export type EventName = keyof typeof EVENT;
export type EventKind = (typeof EVENT)[EventName];

/** The frames that triggers count. */
export const STEPS = ['publish', 'confirm', 'deliver', 'ack'] as const;
export type Step = (typeof STEPS)[number];

/** An event is three 32-bit words: tenths of a millisecond since the start, the id, and `source * 16 + kind`. */
export const EVENT_WORDS = 3;
export const TICKS_PER_MS = 10;

/** `source` is a lane's number, or for a `hit` the number of the strike. */
export type EventVisitor = (kind: EventKind, id: number, source: number, atMs: number) => void;

export function visitEvents(blocks: Iterable<Int32Array>, visit: EventVisitor): void {
  for (const words of blocks) {
    for (let at = 0; at < words.length; at += EVENT_WORDS) {
      visit((words[at + 2]! & 15) as EventKind, words[at + 1]!, words[at + 2]! >>> 4, words[at]! / TICKS_PER_MS);
    }
  }
}

/** The clients that relcheck itself runs through the proxy. No process can have such a name. */
export const OWN_CLIENT = { feed: '(feed)', sink: '(sink)', audit: '(audit)', redrive: '(redrive)' } as const;

export function isOwnClient(process: string): boolean {
  return process.startsWith('(');
}

/** It only moves or counts what the app left behind, so what it does says nothing about the app. */
export function isBystander(process: string): boolean {
  return process === OWN_CLIENT.audit || process === OWN_CLIENT.redrive;
}

export interface Origin {
  process: string;
  /** Counted from 1 over the whole run. */
  connection: number;
  channel: number;
}

export interface PublishLane extends Origin {
  role: 'publish';
  exchange: string;
  /** Left out once a channel has used many keys. */
  routingKey?: string;
  mandatory: boolean;
  persistent: boolean;
  /** The messages carry a TTL of their own. */
  expires: boolean;
  safety: 'confirm' | 'tx' | 'none';
}

export interface ConsumeLane extends Origin {
  role: 'consume';
  queue: string;
  autoAck: boolean;
  /** 0 is no limit. Left out for `basic.get`. */
  prefetch?: number;
}

/** One way in which one channel sends or takes messages. */
export type Lane = PublishLane | ConsumeLane;

/** What happens seldom, and not to one message. */
export type Happening =
  | { type: 'connect'; process: string; connection: number; heartbeat: number }
  | { type: 'disconnect'; process: string; connection: number; cause: string }
  | { type: 'blocked'; process: string; connection: number; cause: string }
  | ({ type: 'channel-error'; cause: string } & Origin)
  | ({ type: 'bad-ack'; tag: number } & Origin)
  | ({ type: 'consumer-start'; queue: string } & Origin)
  | ({ type: 'consumer-end'; queue: string; cause: string } & Origin)
  | { type: 'process-start'; process: string; restart: boolean }
  | { type: 'process-end'; process: string; cause: string }
  /** `strike` counts all strikes of the run from 0, and `fault` is the place in the scenario. */
  | { type: 'strike'; strike: number; fault: number; text: string }
  | { type: 'heal'; strike: number }
  /** The fault found nothing in this app to act on. */
  | { type: 'moot'; fault: number; text: string }
  /** A process sent something that is not AMQP 0-9-1. */
  | { type: 'complaint'; text: string }
  /** The run's evidence cannot be trusted. */
  | { type: 'problem'; text: string };

export type Note = Happening & { atMs: number };

/** Takes a run's record as it happens. */
export interface Recorder {
  lane(lane: Lane): number;
  event(kind: EventKind, id: number, source: number): void;
  note(happening: Happening): void;
}

/** A redelivery is no new state. */
export function stateOf(kind: EventKind): EventKind {
  return kind === EVENT.redeliver ? EVENT.deliver : kind;
}
