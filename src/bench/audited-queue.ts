import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from 'amqplib';
import type { Workspace } from '../broker/broker.js';
import type { ConfirmCase, ConfirmSettings } from '../model/bench-result.js';
import { uniqueName } from '../system/scratch.js';
import { askBroker } from './ask-broker.js';

/** Publishing does not put off a queue's expiry, so a queue is replaced long before that comes. */
const USED_FOR_MS = 180_000;
const EXPIRES_MS = 600_000;
/** A queue's count can lag behind. It is believed to be short only after standing still for this long. */
const PATIENCE_MS = 5000;

/** The most that a run leaves in the broker at any time, less what is in flight. */
export function pileCap(external: boolean): { messages: number; bytes: number } {
  return external ? { messages: 250_000, bytes: 128 << 20 } : { messages: 1_000_000, bytes: 512 << 20 };
}

/** A queue that takes a share of a run's messages, and is then counted and deleted. */
export class AuditedQueue {
  readonly name = `relcheck.bench.${uniqueName()}`;
  /** A queue with no room at all, for which the broker itself nacks every message. */
  readonly refuser = `${this.name}.nack`;
  sent = 0;
  /** Copies that the broker said it has, including those in a batch that failed. */
  acked = 0;
  /** Distinct messages. */
  confirmed = 0;
  private readonly capacity: number;
  private readonly usedUntil = performance.now() + USED_FOR_MS;
  private readonly names: string[];

  private constructor(
    private readonly workspace: Workspace,
    size: number,
    private readonly settings: ConfirmSettings,
  ) {
    const { messages, bytes } = pileCap(!workspace.admin);
    this.capacity = Math.min(messages, Math.floor(bytes / size));
    this.names = settings.nackRate > 0 ? [this.name, this.refuser] : [this.name];
  }

  static async declare(workspace: Workspace, one: ConfirmCase, settings: ConfirmSettings): Promise<AuditedQueue> {
    const queue = new AuditedQueue(workspace, one.size, settings);
    const expiry = { 'x-expires': Math.ceil(EXPIRES_MS + 2 * settings.confirmTimeoutMs) };
    const noRoom = { 'x-queue-type': 'classic', 'x-max-length': 0, 'x-overflow': 'reject-publish' };
    workspace.own({ queues: queue.names });
    await queue.ask('declare', async (channel) => {
      for (const name of queue.names) {
        const kind = name === queue.name ? { 'x-queue-type': one.queueType } : noRoom;
        await channel.assertQueue(name, { durable: true, arguments: { ...kind, ...expiry } });
      }
    });
    return queue;
  }

  isFull(now: number): boolean {
    return this.sent >= this.capacity || now >= this.usedUntil;
  }

  /** How many messages it holds, and when it was first seen to. */
  count(): Promise<{ held: number; at: number }> {
    return this.ask('count', async (channel) => {
      let most = { held: -1, at: 0 };
      for (; ; await sleep(5)) {
        const askedAt = performance.now();
        const { messageCount: held } = await channel.checkQueue(this.name);
        if (held > most.held) most = { held, at: performance.now() };
        if (held >= this.acked || askedAt - most.at > PATIENCE_MS) return most;
      }
    });
  }

  async auditAndDelete(): Promise<{ missing: number; duplicates: number }> {
    const { held } = await this.count();
    await this.ask('delete', async (channel) => {
      for (const name of this.names) await channel.deleteQueue(name);
    });
    return { missing: Math.max(0, this.acked - held), duplicates: Math.max(0, held - this.confirmed) };
  }

  private ask<T>(verb: string, work: (channel: Channel) => Promise<T>): Promise<T> {
    const [deed, timeoutMs] = [`${verb} the queue ${this.name}`, 30_000 + this.settings.confirmTimeoutMs];
    return askBroker(this.workspace, deed, async (open) => work(await open.channel()), timeoutMs);
  }
}
