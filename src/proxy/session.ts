import { FieldReader } from '../amqp/fields.js';
import { type Command, METHOD } from '../amqp/frames.js';
import { EVENT, type Recorder } from '../model/events.js';
import type { Client } from './client.js';
import { Consuming } from './consuming.js';
import type { Declarations } from './declarations.js';
import type { IdReader } from './id-reader.js';
import { Publishing } from './publishing.js';
import { type Entry, plain, type Reading } from './reading.js';

export interface Observers {
  recorder: Recorder;
  readId: IdReader;
  declarations: Declarations;
}

export interface Channel {
  publishing: Publishing;
  consuming: Consuming;
  /** What an empty queue name stands for. */
  lastQueue: string;
  /** A declare that waits for the broker to name its queue. */
  namelessDeclare?: Command;
}

/** Reads one connection's commands as AMQP, and keeps the state that gives them their meaning. */
export class Session {
  readonly channels = new Map<number, Channel>();
  /** In seconds. Undefined until the handshake has settled it. */
  heartbeat: number | undefined;
  /** When the bytes now being read arrived. */
  now = 0;
  /** Why the connection is ending, if the broker or the client said. */
  farewell: string | undefined;
  private readonly origin: { process: string; connection: number };

  constructor(
    private readonly client: Client,
    connection: number,
    private readonly observers: Observers,
  ) {
    this.origin = { process: client.process, connection };
  }

  *inFlight(): Iterable<Entry> {
    for (const { publishing, consuming } of this.channels.values()) {
      yield* publishing.unconfirmed.values();
      yield* consuming.unacked.values();
    }
  }

  fromClient(command: Command): Reading {
    const channel = this.channels.get(command.channel);
    if (!channel) return this.outsideChannels(command, 'client');
    const { publishing, consuming } = channel;
    switch (command.method) {
      case METHOD.publish:
        this.client.published = true;
        return publishing.publish(command);
      case METHOD.ack:
      case METHOD.nack:
      case METHOD.reject: {
        const reading = consuming.settle(command);
        if (reading.entries[0]) this.client.noteSettled(reading.entries[0].at, this.now);
        return reading;
      }
      case METHOD.recover:
        return consuming.recover(command);
      default:
        this.setUp(channel, command);
        return plain(command);
    }
  }

  fromBroker(command: Command): Reading {
    const channel = this.channels.get(command.channel);
    if (!channel) return this.outsideChannels(command, 'broker');
    const { publishing, consuming } = channel;
    switch (command.method) {
      case METHOD.deliver:
      case METHOD.getOk:
        return consuming.deliver(command, this.now);
      case METHOD.ack:
        return publishing.confirm(command, EVENT.confirm);
      case METHOD.nack:
        return publishing.confirm(command, EVENT.nack);
      case METHOD.return:
        return publishing.returned(command);
      case METHOD.txCommitOk:
        return publishing.endTransaction(command, EVENT.confirm);
      case METHOD.txRollbackOk:
        return publishing.endTransaction(command, EVENT.nack);
      case METHOD.consumeOk:
        consuming.consumeOk(command);
        this.client.consumed = true;
        break;
      case METHOD.cancel:
        consuming.end(FieldReader.argumentsOf(command).shortString(), 'the broker cancelled it');
        break;
      case METHOD.queueDeclareOk:
        channel.lastQueue = FieldReader.argumentsOf(command).shortString();
        if (channel.namelessDeclare) this.observers.declarations.read(channel.namelessDeclare, channel.lastQueue);
        channel.namelessDeclare = undefined;
        break;
      case METHOD.channelClose: {
        const cause = closeReason(command);
        this.observers.recorder.note({ type: 'channel-error', ...this.origin, channel: command.channel, cause });
        this.closeChannel(command.channel, 'the broker closed its channel');
        break;
      }
      case METHOD.channelCloseOk:
        this.closeChannel(command.channel, 'the client closed its channel');
    }
    return plain(command);
  }

  end(cause: string): void {
    for (const number of this.channels.keys()) this.closeChannel(number, 'its connection ended');
    if (this.heartbeat !== undefined)
      this.observers.recorder.note({ type: 'disconnect', ...this.origin, cause: this.farewell ?? cause });
  }

  private setUp(channel: Channel, command: Command): void {
    const { publishing, consuming } = channel;
    const fields = FieldReader.argumentsOf(command);
    switch (command.method) {
      case METHOD.confirmSelect:
        publishing.safety = 'confirm';
        break;
      case METHOD.txSelect:
        publishing.safety = 'tx';
        break;
      case METHOD.qos:
        consuming.prefetch = fields.skip(4).short();
        break;
      case METHOD.consume:
      case METHOD.get:
        consuming[command.method === METHOD.get ? 'get' : 'consume'](command, channel.lastQueue);
        this.observers.declarations.mention(fields.skip(2).shortString() || channel.lastQueue);
        if (command.method === METHOD.consume) break;
        this.client.consumed = true;
        return; // Polling is not setting up.
      case METHOD.cancel:
        return consuming.end(fields.shortString(), 'the client cancelled it');
      case METHOD.queueDeclare:
        if (fields.skip(2).shortString() === '') channel.namelessDeclare = command;
        else this.observers.declarations.read(command, '');
        break;
      case METHOD.queueBind:
      case METHOD.exchangeDeclare:
      case METHOD.exchangeBind:
        this.observers.declarations.read(command, channel.lastQueue);
        break;
      default:
        return;
    }
    this.client.lastSetUpAt = this.now;
  }

  private outsideChannels(command: Command, sender: 'client' | 'broker'): Reading {
    const { recorder, readId } = this.observers;
    const fields = FieldReader.argumentsOf(command);
    if (command.method === METHOD.channelOpen) {
      const origin = { ...this.origin, channel: command.channel };
      const publishing = new Publishing(origin, recorder, readId);
      this.channels.set(command.channel, {
        publishing,
        consuming: new Consuming(origin, recorder, readId),
        lastQueue: '',
      });
      this.client.channelsOpened++;
      this.client.lastSetUpAt = this.now;
    } else if (command.method === METHOD.tuneOk) {
      this.heartbeat = fields.skip(6).short();
      recorder.note({ type: 'connect', ...this.origin, heartbeat: this.heartbeat });
    } else if (command.method === METHOD.blocked) {
      recorder.note({ type: 'blocked', ...this.origin, cause: fields.shortString() });
    } else if (command.method === METHOD.close) {
      this.farewell ??= sender === 'client' ? 'the client closed it' : `the broker closed it: ${closeReason(command)}`;
    }
    return plain(command);
  }

  private closeChannel(number: number, cause: string): void {
    const { consuming } = this.channels.get(number)!;
    for (const tag of consuming.consumers.keys()) consuming.end(tag, cause);
    this.channels.delete(number);
  }
}

function closeReason(command: Command): string {
  const fields = FieldReader.argumentsOf(command);
  return `${fields.short()} ${fields.shortString()}`;
}
