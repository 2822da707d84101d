import type { Message } from 'amqplib';
import type { Connection } from '../amqp/connection.js';
import { within } from '../system/wait.js';

const SILENCE_MS = 1000;
const PATIENCE_MS = 15_000;

/** Reads a stream from its start, which changes nothing. Its `depth` lags by seconds, so only silence marks the end. */
export async function readStream(
  connection: Connection,
  queue: string,
  { depth, limit }: { depth: number; limit: number },
  see: (message: Message) => void,
): Promise<number> {
  const channel = await connection.channel();
  await channel.prefetch(1000);
  let read = 0;
  let finish: (done: true) => void;
  const finished = new Promise<true>((resolve) => (finish = resolve));
  const onMessage = (message: Message | null): void => {
    if (!message || read === limit) return;
    see(message);
    channel.ack(message); // On a stream this only asks for more.
    if (++read === limit) finish(true);
  };
  await channel.consume(queue, onMessage, { arguments: { 'x-stream-offset': 'first' } });
  for (let seen = 0, silentMs = 0; !(await within(SILENCE_MS, finished)); seen = read) {
    silentMs = read === seen ? silentMs + SILENCE_MS : 0;
    if (silentMs >= (read < depth ? PATIENCE_MS : SILENCE_MS)) break;
  }
  limit = read; // An ack on a closing channel would throw.
  await channel.close();
  return read;
}
