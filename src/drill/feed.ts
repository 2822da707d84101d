import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isLosslessNumber, parse, stringify } from 'lossless-json';
import type { Endpoint } from '../amqp/endpoint.js';
import { type Outgoing, Publisher } from '../amqp/publisher.js';
import { stayConnected } from '../amqp/stay-connected.js';
import type { IdSelector } from '../model/id-selector.js';
import type { Feed } from '../spec/app-schema.js';

export interface FeedPlan {
  spec: Feed;
  selector: IdSelector;
  messages: number;
  rate: number;
  /** Makes the ids unique to the run. */
  run: string;
}

const PLACEHOLDER = '{{id}}';
const RETRY_DELAY_MS = 50;

/** relcheck as the producer: it sends each message until the broker has confirmed it. */
export class Feeder {
  /** Why the last message that had to be sent again was not taken. */
  trouble: string | undefined;
  readonly confirmed: string[] = [];
  /** Ids that the broker may have although it has not said so. */
  readonly inDoubt = new Set<string>();
  private made = 0;
  private readonly again: string[] = [];
  private readonly body: string;
  private endpoint: Endpoint | undefined;

  constructor(
    private readonly plan: FeedPlan,
    private readonly idOf: (serial: number) => string = idMaker(plan),
  ) {
    const body = bodyTemplate(plan.spec.body, plan.selector);
    this.body = plan.spec.ids === 'number' ? body.replaceAll(`"${PLACEHOLDER}"`, PLACEHOLDER) : body;
  }

  get isDone(): boolean {
    return this.confirmed.length === this.plan.messages;
  }

  async run(endpoint: Endpoint, ending: AbortSignal): Promise<void> {
    const { messages, rate } = this.plan;
    this.endpoint = endpoint;
    const startedAt = performance.now();
    const finished = new AbortController();
    ending.addEventListener('abort', () => finished.abort());
    const options = { heartbeat: 10, stop: finished.signal, onTrouble: (cause: string) => (this.trouble = cause) };
    await stayConnected(endpoint, options, async (connection) => {
      const publisher = await Publisher.open<Outgoing & { id: string }>(connection, {
        mode: 'async',
        limit: 1000,
        timeoutMs: 30_000,
        onOutcome: ({ id }, outcome) => {
          if (outcome === 'confirmed') this.confirmed.push(id);
          else this.again.push(id);
          if (outcome !== 'closed' && outcome !== 'timeout') this.inDoubt.delete(id);
          if (outcome === 'returned') this.trouble = 'no queue is bound to its exchange and routingKey';
          if (outcome === 'nacked') this.trouble = 'the broker nacks its messages';
        },
      });
      const send = (id: string): void => {
        this.inDoubt.add(id);
        publisher.publish(this.messageOf(id));
      };
      while (publisher.isOpen && !this.isDone && !ending.aborted) {
        const retries = this.again.splice(0, publisher.room);
        retries.forEach(send);
        const due = Math.min(messages, Math.ceil(((performance.now() - startedAt) / 1000) * rate));
        while (this.made < due && publisher.room > 0) send(this.idOf(++this.made));
        await sleep(retries.length > 0 ? RETRY_DELAY_MS : 1);
      }
      this.trouble = publisher.failure ?? this.trouble;
      if (this.isDone) finished.abort();
    });
  }

  /** The copy goes over a connection of its own, since the feed's may have ended. */
  copyOf(id: string): ((stop: AbortSignal) => Promise<boolean>) | undefined {
    if (!this.inDoubt.has(id) && !this.confirmed.includes(id)) return undefined;
    const copier = new Feeder({ ...this.plan, messages: 1 }, () => id);
    return (stop) => copier.run(this.endpoint!, stop).then(() => copier.isDone);
  }

  private messageOf(id: string): Outgoing & { id: string } {
    const { spec, selector } = this.plan;
    const fill = <T>(value: T): T => (typeof value === 'string' ? (value.replaceAll(PLACEHOLDER, id) as T) : value);
    const headers = Object.fromEntries(Object.entries(spec.headers).map(([name, value]) => [name, fill(value)]));
    if (selector.in === 'header') headers[selector.name] = id;
    const contentType =
      spec.contentType ?? (/^\s*[{[]/.test(this.body.replace(PLACEHOLDER, '')) ? 'application/json' : undefined);
    const carrier = selector.in === 'property' && { [selector.name]: id };
    const options = { persistent: true, mandatory: true, messageId: id, contentType, headers, ...carrier };
    return {
      id,
      exchange: spec.exchange,
      routingKey: fill(spec.routingKey),
      body: Buffer.from(fill(this.body)),
      options,
    };
  }
}

function idMaker({ spec, run, messages }: FeedPlan): (serial: number) => string {
  if (spec.ids === 'uuid') return () => randomUUID();
  // Far above the rows that a test database has, and within a 32-bit column.
  const base = randomInt(2 ** 30, 2 ** 31 - messages);
  return (serial) => (spec.ids === 'number' ? String(base + serial) : `${run}-${serial}`);
}

/** The body as text, with the placeholder also at the place that a JSON selector points to. */
function bodyTemplate(body: Feed['body'], selector: IdSelector): string {
  if (selector.in !== 'json') return typeof body === 'string' ? body : JSON.stringify(body);
  const root = typeof body === 'string' ? parse(body) : structuredClone(body);
  let holder = root as Record<string, unknown>;
  for (const key of selector.path.slice(0, -1)) {
    if (!Object.hasOwn(holder, key) || !(holder[key] instanceof Object) || isLosslessNumber(holder[key]))
      holder[key] = {};
    holder = holder[key] as Record<string, unknown>;
  }
  holder[selector.path.at(-1)!] = PLACEHOLDER;
  return stringify(root)!;
}
