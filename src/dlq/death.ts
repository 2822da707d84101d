import type { MessageProperties } from 'amqplib';

export interface Death {
  queue?: string;
  reason?: string;
  /** The key that the message had in that queue. */
  routingKey?: string;
  /** Epoch milliseconds. */
  at?: number;
}

type Table = Record<string, unknown>;

/**
 * Where a message died. A retry queue ends every wait with `expired`, so the latest death of any other kind is the one
 * that counts. Any client can write these headers, so nothing about their shape is assumed.
 */
export function deathOf({ headers }: Pick<MessageProperties, 'headers'>, deadLetterQueue: string): Death {
  const table: Table = headers ?? {};
  const history = Array.isArray(table['x-death']) ? (table['x-death'] as (Table | null)[]) : [];
  const elsewhere = (entry: Table | null): entry is Table =>
    asName(entry?.queue) !== undefined && entry!.queue !== '' && entry!.queue !== deadLetterQueue;
  const latestFirst = (history.some(elsewhere) ? history : summariesIn(table)).filter(elsewhere);
  const death = latestFirst.find(({ reason }) => reason !== 'expired') ?? latestFirst[0];
  if (!death) return {};
  const keys = death['routing-keys'];
  const times = latestFirst.flatMap(({ time }) => epochMs(time) ?? []);
  return {
    queue: death.queue as string,
    reason: asName(death.reason),
    routingKey: Array.isArray(keys) ? asName(keys[0]) : undefined,
    at: times.length > 0 ? Math.max(...times) : undefined,
  };
}

function summariesIn(headers: Table): Table[] {
  return ['x-last-death', 'x-first-death'].map((prefix) => ({
    queue: headers[`${prefix}-queue`],
    reason: headers[`${prefix}-reason`],
  }));
}

function asName(value: unknown): string | undefined {
  return typeof value === 'string' && Buffer.byteLength(value) <= 255 ? value : undefined;
}

function epochMs(time: unknown): number | undefined {
  const seconds = (time as { value?: unknown } | null | undefined)?.value ?? time;
  return typeof seconds === 'number' ? seconds * 1000 : undefined;
}
