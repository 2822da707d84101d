import { isPersistent, PROPERTY, propertyAt } from '../amqp/content.js';
import { FieldReader } from '../amqp/fields.js';
import { ARGUMENTS_AT, type Command, frameEnd } from '../amqp/frames.js';
import { EVENT, type EventKind, type Origin, type PublishLane, type Recorder } from '../model/events.js';
import type { IdReader } from './id-reader.js';
import { type Entry, plain, type Reading, startsWith, takeUpTo } from './reading.js';

/** Routing keys may be unique to each message. */
const MAX_LANES_WITH_KEYS = 64;

/** Follows the publishes of one channel to their confirms. */
export class Publishing {
  safety: PublishLane['safety'] = 'none';
  readonly unconfirmed = new Map<number, Entry>();
  private nextTag = 1;
  private readonly lanes = new Map<string, number>();
  private last = { method: Buffer.alloc(0), traits: -1, lane: -1 };

  constructor(
    private readonly origin: Origin,
    private readonly recorder: Recorder,
    private readonly readId: IdReader,
  ) {}

  publish(command: Command): Reading {
    const tag = this.safety === 'none' ? 0 : this.nextTag++;
    const entry = { tag, id: this.readId(command), lane: this.laneOf(command) };
    if (tag !== 0) this.unconfirmed.set(tag, entry);
    return { command, step: 'publish', event: EVENT.publish, entries: [entry] };
  }

  confirm(command: Command, event: EventKind): Reading {
    const fields = FieldReader.argumentsOf(command);
    return {
      command,
      step: 'confirm',
      event,
      entries: takeUpTo(this.unconfirmed, fields.tag(), (fields.octet() & 1) === 1),
    };
  }

  endTransaction(command: Command, event: EventKind): Reading {
    return { command, step: 'confirm', event, entries: takeUpTo(this.unconfirmed, 0, true) };
  }

  returned(command: Command): Reading {
    if (this.last.lane === -1) return plain(command);
    return {
      command,
      step: undefined,
      event: EVENT.return,
      entries: [{ tag: 0, id: this.readId(command), lane: this.last.lane }],
    };
  }

  private laneOf(command: Command): number {
    const { buffer, start } = command;
    const persistent = isPersistent(command);
    const expires = propertyAt(command, PROPERTY.expiration) !== -1;
    const traits = Number(persistent) + 2 * Number(expires) + 4 * Number(this.safety === 'none');
    if (traits === this.last.traits && startsWith(buffer, start, this.last.method)) return this.last.lane;

    const fields = new FieldReader(buffer, start + ARGUMENTS_AT + 2);
    const exchange = fields.shortString();
    const key = fields.shortString();
    const routingKey = this.lanes.size < MAX_LANES_WITH_KEYS ? key : undefined;
    const lane = {
      exchange,
      routingKey,
      mandatory: (fields.octet() & 1) === 1,
      persistent,
      expires,
      safety: this.safety,
    };
    const name = JSON.stringify(lane);
    if (!this.lanes.has(name)) this.lanes.set(name, this.recorder.lane({ ...this.origin, role: 'publish', ...lane }));
    this.last = {
      method: Buffer.from(buffer.subarray(start, frameEnd(buffer, start))),
      traits,
      lane: this.lanes.get(name)!,
    };
    return this.last.lane;
  }
}
