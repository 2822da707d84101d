import type { ConfirmChannel, Options } from 'amqplib';
import type { Connection } from '../amqp/connection.js';
import type { Endpoint } from '../amqp/endpoint.js';
import { CannotRunError } from '../model/errors.js';
import type { Cleanup } from '../system/cleanup.js';
import { uniqueName } from '../system/scratch.js';
import { within } from '../system/wait.js';
import { attempt, REFUSED } from './inspect.js';
import { fitsFrame, publishRaw, type RawMessage } from './raw-messages.js';

export type Sent = 'confirmed' | 'nacked' | 'returned' | 'too-large';

const CONFIRM_TIMEOUT_MS = 60_000;
/** Sending takes two more copies of each body. */
const BYTES_AT_ONCE = 32 << 20;

/** Publishes to one queue at a time. Its connection does nothing else, since an alarm would block acks on it too. */
export class Sender {
  private channel: ConfirmChannel | undefined;
  private readonly exchanges = new Map<string, string | undefined>();
  private readonly userIds = new Map<string, boolean>();

  constructor(
    private readonly cleanup: Cleanup,
    private readonly connection: Connection,
    private readonly endpoints: Endpoint[],
  ) {}

  /** Finds out, before any message is taken, whether the broker would let it be published. */
  async checkReady(): Promise<void> {
    if (!(await this.awaitBroker(this.probe({}), true)))
      throw new CannotRunError('not-permitted', 'This user needs the write permission on "amq.default".');
  }

  /** The broker takes another's user_id only from a user tagged `impersonator`. */
  async mayClaim(userId: string): Promise<boolean> {
    if (!this.userIds.has(userId)) this.userIds.set(userId, await this.awaitBroker(this.probe({ userId })));
    return this.userIds.get(userId)!;
  }

  /**
   * A fanout exchange that leads to this queue alone, whatever a message's routing key and CC header say.
   * Undefined if this user may not make one.
   */
  async privateExchange(queue: string): Promise<string | undefined> {
    if (!this.exchanges.has(queue)) this.exchanges.set(queue, await this.awaitBroker(this.makeExchange(queue)));
    return this.exchanges.get(queue);
  }

  /** All must be for one queue. A return means that the queue is gone, and so stands for them all. */
  async send(messages: RawMessage[]): Promise<Sent[]> {
    const answers = new Map<RawMessage, Sent>();
    for (const part of inParts(messages.filter((message) => fitsFrame(this.connection, message)))) {
      const sent = await this.awaitBroker(this.publish(part));
      for (const [index, message] of part.entries()) answers.set(message, sent[index]!);
    }
    return messages.map((message) => answers.get(message) ?? 'too-large');
  }

  private async makeExchange(queue: string): Promise<string | undefined> {
    const name = `relcheck.redrive.${uniqueName()}`;
    const owned = this.cleanup.own({ kind: 'amqp', endpoints: this.endpoints, queues: [], exchanges: [name] });
    // Being its own alternate keeps a policy from giving it one, which would hide a return.
    const options = { durable: true, alternateExchange: name };
    const declared = await attempt(this.connection, (channel) => channel.assertExchange(name, 'fanout', options));
    if (declared instanceof Error) return void owned.forget();
    const bound = await attempt(this.connection, (channel) => channel.bindQueue(queue, name, ''));
    return bound instanceof Error ? undefined : name;
  }

  private async publish(messages: RawMessage[]): Promise<Sent[]> {
    const channel = (this.channel ??= await this.connection.confirmChannel());
    let returned = false;
    let failure: Error | undefined;
    const onReturn = (): void => void (returned = true);
    const onError = (error: Error): void => void (failure = error);
    await channel.prefetch(0); // This throws if the channel has closed, which a raw publish would not.
    channel.on('return', onReturn).on('error', onError);
    const acks = await publishRaw(channel, messages);
    channel.off('return', onReturn).off('error', onError);
    if (failure) throw failure;
    if (!this.connection.isOpen) throw new Error(await this.connection.closed);
    if (acks.includes(false)) {
      // A quorum queue that was full refuses the same channel until it is down to 80% of its limit.
      this.channel = undefined;
      await channel.close();
    }
    return acks.map((acked) => (returned ? 'returned' : acked ? 'confirmed' : 'nacked'));
  }

  /** Publishes an empty message to a queue that does not exist. */
  private async probe(options: Options.Publish): Promise<boolean> {
    const channel = await this.connection.confirmChannel();
    let code: number | undefined;
    channel.on('error', (error: { code?: number }) => (code = error.code));
    const error = await new Promise((resolve) =>
      channel.sendToQueue(`relcheck.probe.${uniqueName()}`, Buffer.of(), options, resolve),
    );
    if (code === REFUSED.access || code === REFUSED.precondition) return false;
    if (error) throw error;
    await channel.close();
    return true;
  }

  /** Once it has published under an alarm, this connection gets no answer to anything. */
  private async awaitBroker<T>(answer: Promise<T>, giveUpIfBlocked = false): Promise<T> {
    const boxed = answer.then((value) => ({ value }));
    for (let waitedMs = 0; waitedMs < CONFIRM_TIMEOUT_MS; waitedMs += 250) {
      const answered = await within(250, boxed);
      if (answered) return answered.value;
      if (giveUpIfBlocked && this.connection.blocked) break;
    }
    const { blocked } = this.connection;
    this.connection.destroy();
    if (blocked) throw new CannotRunError('broker-blocked', `The broker blocks publishers: ${blocked}.`);
    throw new CannotRunError('no-confirm', `The broker confirmed nothing for ${CONFIRM_TIMEOUT_MS / 1000}s.`);
  }
}

function* inParts(messages: RawMessage[]): Iterable<RawMessage[]> {
  for (let start = 0, end = 0; start < messages.length; start = end) {
    for (let bytes = 0; end < messages.length && bytes < BYTES_AT_ONCE; end++) bytes += messages[end]!.body.length;
    yield messages.slice(start, end);
  }
}
