import { FieldReader, shortString } from '../amqp/fields.js';
import { type Command, METHOD } from '../amqp/frames.js';
import { EVENT, type Origin, type Recorder } from '../model/events.js';
import type { IdReader } from './id-reader.js';
import { type Entry, plain, type Reading, startsWith, takeUpTo } from './reading.js';

export interface Consumer {
  tag: string;
  queue: string;
  autoAck: boolean;
  lane: number;
  /** The client's own `basic.consume`. */
  request: Command;
}

export interface Delivery extends Entry {
  at: number;
}

/** Follows the deliveries of one channel to their acks. */
export class Consuming {
  prefetch = 0;
  readonly consumers = new Map<string, Consumer>();
  readonly unacked = new Map<number, Delivery>();
  /** Deliveries may follow a cancel, so ended consumers stay here. */
  private readonly known = new Map<string, Consumer>();
  private readonly unnamed: Consumer[] = [];
  private readonly polls = new Map<string, { autoAck: boolean; lane: number }>();
  private poll: { autoAck: boolean; lane: number } | undefined;
  private last: { tag: Buffer; consumer: Consumer | undefined } | undefined;

  constructor(
    private readonly origin: Origin,
    private readonly recorder: Recorder,
    private readonly readId: IdReader,
  ) {}

  consume(request: Command, defaultQueue: string): void {
    const fields = FieldReader.argumentsOf(request).skip(2);
    const queue = fields.shortString() || defaultQueue;
    const tag = fields.shortString();
    const autoAck = (fields.octet() & 2) !== 0;
    const lane = this.recorder.lane({ ...this.origin, role: 'consume', queue, autoAck, prefetch: this.prefetch });
    const consumer = { tag, queue, autoAck, lane, request };
    if (tag === '') this.unnamed.push(consumer);
    else this.start(consumer);
  }

  consumeOk(command: Command): void {
    const tag = FieldReader.argumentsOf(command).shortString();
    if (!this.consumers.has(tag) && this.unnamed.length > 0) this.start({ ...this.unnamed.shift()!, tag });
  }

  end(tag: string, cause: string): void {
    const consumer = this.consumers.get(tag);
    if (consumer) this.recorder.note({ type: 'consumer-end', ...this.origin, queue: consumer.queue, cause });
    this.consumers.delete(tag);
  }

  get(command: Command, defaultQueue: string): void {
    const fields = FieldReader.argumentsOf(command).skip(2);
    const queue = fields.shortString() || defaultQueue;
    const autoAck = (fields.octet() & 1) !== 0;
    const name = `${autoAck} ${queue}`;
    this.poll = this.polls.get(name) ?? {
      autoAck,
      lane: this.recorder.lane({ ...this.origin, role: 'consume', queue, autoAck }),
    };
    this.polls.set(name, this.poll);
  }

  consumerOf(delivery: Command): Consumer | undefined {
    if (delivery.method !== METHOD.deliver) return undefined;
    const fields = FieldReader.argumentsOf(delivery);
    if (!this.last || !startsWith(delivery.buffer, fields.at, this.last.tag)) {
      const tag = fields.shortString();
      this.last = { tag: shortString(tag), consumer: this.known.get(tag) };
    }
    return this.last.consumer;
  }

  deliver(command: Command, at: number): Reading {
    const fields = FieldReader.argumentsOf(command);
    const source = command.method === METHOD.getOk ? this.poll : this.consumerOf(command);
    if (!source) return plain(command);
    if (command.method === METHOD.deliver) fields.skipShortString();
    const tag = fields.tag();
    const entry = { tag: source.autoAck ? 0 : tag, id: this.readId(command), lane: source.lane, at };
    if (!source.autoAck) this.unacked.set(tag, entry);
    return { command, step: 'deliver', event: fields.octet() & 1 ? EVENT.redeliver : EVENT.deliver, entries: [entry] };
  }

  /** An ack, a nack or a reject. */
  settle(command: Command): Reading & { entries: readonly Delivery[] } {
    const fields = FieldReader.argumentsOf(command);
    const tag = fields.tag();
    const flags = fields.octet();
    const multiple = command.method !== METHOD.reject && (flags & 1) !== 0;
    if (!this.unacked.has(tag) && !(multiple && tag === 0)) {
      this.recorder.note({ type: 'bad-ack', ...this.origin, tag });
      return { ...plain(command), entries: [] };
    }
    const requeue = (flags & (command.method === METHOD.reject ? 1 : 2)) !== 0;
    const event = command.method === METHOD.ack ? EVENT.ack : requeue ? EVENT.requeue : EVENT.reject;
    return {
      command,
      step: event === EVENT.ack ? 'ack' : undefined,
      event,
      entries: takeUpTo(this.unacked, tag, multiple),
    };
  }

  recover(command: Command): Reading {
    return { command, step: undefined, event: EVENT.requeue, entries: takeUpTo(this.unacked, 0, true) };
  }

  private start(consumer: Consumer): void {
    this.consumers.set(consumer.tag, consumer);
    this.known.set(consumer.tag, consumer);
    this.last = undefined;
    this.recorder.note({ type: 'consumer-start', ...this.origin, queue: consumer.queue });
  }
}
