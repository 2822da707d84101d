import { Connection } from '../amqp/connection.js';
import type { Endpoint } from '../amqp/endpoint.js';
import { CannotRunError, messageOf, UsageError } from '../model/errors.js';
import { plural } from '../model/text.js';
import type { Cleanup } from '../system/cleanup.js';
import { Copier } from './copier.js';
import { type Counts, type Declaration, declarationOf, requireCounts } from './inspect.js';
import { type Letter, Reader } from './reader.js';
import { Sender } from './sender.js';

export interface SourceOptions {
  /** One a node; the first that answers is used. */
  endpoints: Endpoint[];
  queue: string;
  /** Lets a look read a queue that counts deliveries, by copying each message to its tail. */
  rotate?: boolean;
  /** Takes messages even from a queue that drops one at its first return. */
  force?: boolean;
}

export interface Walk {
  /** The most messages for the next batch; 0 ends the walk. */
  wanted(): number | Promise<number>;
  /** Must give each message to `remove` or to `keep`. */
  handle(batch: Letter[]): Promise<void>;
  /** Takes the next batch while one is handled. */
  readAhead: boolean;
}

const TOO_LARGE_TO_KEEP =
  "A message has headers over the broker's frame_max, so it could not be copied and was requeued. That counts towards " +
  "the queue's delivery limit, at which it is dropped: raise frame_max before you run this again.";

/** A dead-letter queue, and the one safe way through it. */
export class Source {
  readonly warnings = new Set<string>();
  read = 0;
  private removed = 0;
  private readonly reader: Reader;
  private openedCopier: Promise<Copier> | undefined;
  /** Messages that the queue would not take a copy of. */
  private refused: Letter[] = [];

  private constructor(
    private readonly cleanup: Cleanup,
    private readonly options: SourceOptions,
    readonly connection: Connection,
    readonly counts: Counts,
    readonly declaration: Declaration,
  ) {
    this.reader = new Reader(connection, options.queue, declaration);
  }

  static async open(cleanup: Cleanup, options: SourceOptions): Promise<Source> {
    checkQueueName(options.queue);
    const connection = await connect(cleanup, options.endpoints);
    const counts = await requireCounts(connection, options.queue);
    return new Source(cleanup, options, connection, counts, await declarationOf(connection, options.queue));
  }

  /** Why this queue cannot be read and left as it is, if it cannot. */
  get whyNotLook(): string | undefined {
    if (!this.countsDeliveries || this.options.rotate || this.counts.messageCount === 0) return undefined;
    const kind =
      this.declaration.type === 'quorum'
        ? 'This is a quorum queue, which'
        : 'The broker would not tell the type of this queue (that takes the configure permission on it). A quorum queue';
    return (
      `${kind} counts each look as a failed delivery, and drops a message at a limit that any policy may lower. ` +
      '--rotate reads it by copying each message to the tail instead, which duplicates some if it is interrupted.'
    );
  }

  copier(): Promise<Copier> {
    return (this.openedCopier ??= this.openCopier());
  }

  /** Goes through the messages that were there at the start. */
  async walk({ wanted, handle, readAhead }: Walk): Promise<void> {
    const careful = this.dropsAtFirstReturn;
    const take = async (): Promise<Letter[]> => {
      const unread = this.counts.messageCount - this.read;
      const count = unread > 0 ? Math.min(await wanted(), careful ? 1 : unread) : 0;
      const mustRequeue = this.refused.length > 0 || this.warnings.has(TOO_LARGE_TO_KEEP);
      if (count === 0 || (careful && mustRequeue)) return [];
      if (this.read === 0) await this.prepare();
      return this.reader.take(count);
    };
    try {
      for (let batch = await take(); batch.length > 0;) {
        this.read += batch.length;
        // After a crash, copies could overfill a drop-head queue and evict the batch ahead, unless room has been made.
        const ahead = readAhead && !careful && (!this.countsDeliveries || this.removed >= batch.length);
        const handled = handle(batch);
        [batch] = await Promise.all([ahead ? take() : handled.then(take), handled]);
      }
      await this.finish();
    } catch (error) {
      if (this.read === 0 && error instanceof CannotRunError) throw error;
      const cause = this.connection.isOpen ? messageOf(error) : await this.connection.closed;
      throw new CannotRunError(
        error instanceof CannotRunError ? error.code : 'interrupted',
        `Stopped after reading ${plural(this.read, 'message')} of "${this.options.queue}": ${cause}\n` +
          'A message is removed only once its copy is confirmed, so some may now be there twice.',
      );
    }
  }

  remove(letters: Letter[]): void {
    this.reader.remove(letters);
    this.removed += letters.length;
  }

  /** A classic queue takes these back, in their places, at the end. Any other gets a copy, whose count is 0 again. */
  async keep(letters: Letter[]): Promise<void> {
    if (!this.countsDeliveries) return;
    const copier = await this.copier();
    while (letters.length > 0) {
      const sent = await copier.copy(letters, this.options.queue, ({ fields }) => fields.routingKey);
      this.reader.remove(letters.filter((_, index) => sent[index] === 'confirmed'));
      if (sent.includes('too-large')) this.warnings.add(TOO_LARGE_TO_KEEP);
      letters = letters.filter((_, index) => sent[index] === 'nacked' || sent[index] === 'returned');
      if (letters.length === sent.length) break;
    }
    this.refused = this.refused.concat(letters);
  }

  private get countsDeliveries(): boolean {
    return this.declaration.type === 'quorum' || this.declaration.type === 'unknown';
  }

  /** -1 means no limit only from 4.0 on. */
  private get dropsAtFirstReturn(): boolean {
    const limit = this.declaration.arguments['x-delivery-limit'];
    return limit === 0 || (Number(limit) < 0 && this.connection.version.startsWith('3.'));
  }

  private async prepare(): Promise<void> {
    if (this.dropsAtFirstReturn && !this.options.force) {
      throw new CannotRunError(
        'unsafe-queue',
        `"${this.options.queue}" has x-delivery-limit ${this.declaration.arguments['x-delivery-limit']}, so RabbitMQ ` +
          `${this.connection.version} would drop any message that relcheck holds if it is interrupted. ` +
          '--force goes ahead, one message at a time.',
      );
    }
    if (this.countsDeliveries) await this.copier();
  }

  private async finish(): Promise<void> {
    await this.keep(this.refused.splice(0));
    if (this.refused.length > 0) {
      this.warnings.add(
        `"${this.options.queue}" is over its length limit, so messages had to be requeued, ` +
          'which counts towards its delivery limit.',
      );
      if (!this.dropsAtFirstReturn) await this.makeRoom();
    }
    await this.reader.close();
  }

  /**
   * Requeueing what was refused would add to the same messages' counts at every run. Unacked messages take no room,
   * though: so copy every message, and hold the copies until the last one fits. No count then rises above 1.
   */
  private async makeRoom(): Promise<void> {
    const depth = this.counts.messageCount;
    for await (const batch of this.reader.batches(depth - this.read)) await this.keep(batch);
    for (let before = Infinity; this.refused.length > 0 && this.refused.length < before;) {
      before = this.refused.length;
      for await (const _held of this.reader.batches(depth));
      await this.keep(this.refused.splice(0));
    }
  }

  private async openCopier(): Promise<Copier> {
    const { endpoints } = this.options;
    const sender = new Sender(this.cleanup, await connect(this.cleanup, endpoints), endpoints);
    await sender.checkReady();
    return new Copier(sender, this.countsDeliveries, this.warnings);
  }
}

/** To the broker an empty name means the queue last declared, and it strips line breaks from others. */
export function checkQueueName(queue: string): void {
  if (queue === '' || /[\r\n]/.test(queue) || Buffer.byteLength(queue) > 255)
    throw new UsageError('bad-usage', 'A queue name has 1 to 255 bytes, and no line break.');
}

async function connect(cleanup: Cleanup, endpoints: Endpoint[]): Promise<Connection> {
  const connection = await Connection.openAny(endpoints);
  cleanup.defer(() => connection.close());
  return connection;
}
