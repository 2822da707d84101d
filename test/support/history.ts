import { EVENT, type EventName, type Happening, type Lane, TICKS_PER_MS } from '../../src/model/events.js';
import type { Ending, History, Listing, Plan } from '../../src/model/history.js';
import { IdTable } from '../../src/model/id-table.js';

export const PUBLISH_LANE: Lane = {
  role: 'publish',
  process: 'shop',
  connection: 1,
  channel: 1,
  exchange: 'orders',
  routingKey: 'k',
  mandatory: true,
  persistent: true,
  expires: false,
  safety: 'confirm',
};
export const CONSUME_LANE: Lane = {
  role: 'consume',
  process: 'points',
  connection: 2,
  channel: 1,
  queue: 'work',
  autoAck: false,
  prefetch: 10,
};

export const queue = (name: string, settings = {}) => ({
  name,
  type: 'quorum',
  durable: true,
  temporary: false,
  settings,
});
export const binding = (source: string, destination: string) => ({
  source,
  destination,
  destinationType: 'queue' as const,
  routingKey: 'k',
  arguments: {},
});

export interface Sketch {
  /** For each id, its events in order, as in `publish confirm deliver ack`. `publish@2` is on lane 2. One comes each millisecond. */
  wire: Record<string, string>;
  /** By place, as in `applied`, `applied:mail` or `queue:work`. */
  held: Record<string, string[] | (Omit<Partial<Listing>, 'ids'> & { ids?: string[] })>;
  plan?: Partial<Plan>;
  ending?: Partial<Ending>;
  lanes?: Lane[];
  notes?: (Happening & { atMs: number })[];
}

/** A history written out by hand. Unless told otherwise it has one `cut`, which hit the ids whose events say `hit`. */
export function historyOf({ wire, held, plan, ending, lanes = [PUBLISH_LANE, CONSUME_LANE], notes }: Sketch): History {
  const ids = new IdTable();
  const words: number[] = [];
  for (const [id, story] of Object.entries(wire)) {
    for (const [name, lane] of story.split(' ').map((step) => step.split('@'))) {
      const kind = EVENT[name as EventName];
      const source = Number(lane ?? (kind >= EVENT.deliver && kind < EVENT.hit ? 1 : 0));
      words.push((words.length / 3 + 1) * TICKS_PER_MS, ids.addText(id), source * 16 + kind);
    }
  }
  const listings = Object.entries(held).map(([key, value]) => {
    const [place, name = ''] = key.split(':');
    const { ids: rows = [], ...rest } = Array.isArray(value) ? { ids: value } : value;
    return { place, name, ...rest, ids: Uint32Array.from(rows, (row) => ids.addText(row)) } as Listing;
  });
  const topology = {
    queues: [queue('work', { 'dead-letter-exchange': 'dlx' }), queue('dead')],
    exchanges: [
      { name: 'orders', type: 'direct' },
      { name: 'dlx', type: 'fanout' },
    ],
    bindings: [binding('orders', 'work'), binding('dlx', 'dead')],
  };
  return {
    dir: 'run',
    ids,
    lanes,
    listings,
    events: () => [Int32Array.from(words)],
    notes: notes ?? [
      { type: 'strike', strike: 0, fault: 0, text: 'reset it', atMs: 0 },
      { type: 'heal', strike: 0, atMs: 0 },
    ],
    ending: { reason: 'settled', detail: '', atMs: 1000, topology, ...ending },
    plan: {
      ...{
        scenario: 'sketch',
        description: '',
        app: 'app.yaml',
        seed: 7,
        startedAt: '',
        broker: { version: '4.2.5', nodes: 1 },
      },
      ...{ messages: 2, idSelector: 'property:messageId', allow: [], limits: {}, skippable: false, replay: 'replay' },
      faults: [{ fault: 'cut', when: 'publish 1', optional: false }],
      ...plan,
    },
  };
}
