import { isUtf8 } from 'node:buffer';
import type { Message } from 'amqplib';
import { type Age, AGES, type DeadLetterBody, type DeadLetterGroup, type Listing } from '../model/dlq-results.js';
import { withCleanup } from '../system/cleanup.js';
import { Counter } from './counter.js';
import { type Death, deathOf } from './death.js';
import { Source, type SourceOptions } from './source.js';
import { readStream } from './stream.js';

export interface ListOptions extends SourceOptions {
  /** The most messages to read. With 0, only the depth is taken. */
  limit?: number;
  /** How many bodies to give, from the head. */
  bodies?: number;
  maxDepth?: number;
}

const BODY_BYTES = 4096;

/** Groups the messages of a dead-letter queue, and leaves every one of them there. */
export function listDeadLetters(options: ListOptions): Promise<Listing> {
  const { queue, limit = Infinity, maxDepth } = options;
  const now = Date.now();
  const groups = new Counter<Omit<DeadLetterGroup, 'count'>>();
  const bodies: DeadLetterBody[] = [];
  const see = (message: Message, death = deathOf(message.properties, queue)): void => {
    const origin = { reason: death.reason ?? null, source: death.queue ?? null };
    groups.add({ ...origin, age: ageOf(death, now) });
    if (bodies.length < (options.bodies ?? 0)) bodies.push({ ...origin, ...bodyOf(message) });
  };
  return withCleanup(async (cleanup) => {
    const source = await Source.open(cleanup, options);
    const { type } = source.declaration;
    const notRead = (limit > 0 && source.whyNotLook) || null;
    let depth = source.counts.messageCount;
    if (type === 'stream' && limit > 0) {
      source.read = await readStream(source.connection, queue, { depth, limit }, see);
      depth = Math.max(depth, source.read);
    } else if (!notRead) {
      await source.walk({
        wanted: () => limit - source.read,
        handle(batch) {
          for (const letter of batch) see(letter, letter.death);
          return source.keep(batch);
        },
        readAhead: false,
      });
    }
    return {
      schemaVersion: 1,
      queue,
      type,
      depth,
      consumers: source.counts.consumerCount,
      maxDepth: maxDepth ?? null,
      overMaxDepth: depth > (maxDepth ?? Infinity),
      read: source.read,
      notRead,
      groups: groups.mostFirst(),
      bodies,
      warnings: [...source.warnings],
    };
  });
}

function ageOf({ at }: Death, now: number): Age {
  return AGES.find(([, underMs]) => at !== undefined && now - at < underMs)?.[0] ?? 'unknown';
}

function bodyOf({ content, properties }: Message): Omit<DeadLetterBody, 'reason' | 'source'> {
  const encoding = isUtf8(content) ? 'utf8' : 'base64';
  return {
    id: properties.messageId ?? null,
    bytes: content.length,
    encoding,
    body: content.toString(encoding, 0, BODY_BYTES),
    truncated: content.length > BODY_BYTES,
  };
}
