import * as z from 'zod';
import { NODE_ACTIONS, type NodeAction } from '../broker/broker.js';
import { EACH_PROCESS } from '../faults/scheduled.js';
import { parseIdSelector } from '../model/id-selector.js';
import { choice, count, duration, section, text, written } from '../schema/values.js';
import { allow, environment, messages, nodes, scalar } from './shared-schema.js';

const name = z.string().regex(/^\w[\w.-]*$/, 'a name may hold only letters, digits, _ . and -');

function isRegex(pattern: string): boolean {
  try {
    return Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
}

const ready = section({
  port: written('a port, or a variable that holds one', (word) =>
    /^(\d{1,5}|\$\{\w+\})$/.test(word) ? word : undefined,
  ).optional(),
  log: text.refine(isRegex, 'is not a regular expression').optional(),
  timeout: duration.prefault('30s'),
}).refine(({ port, log }) => port === undefined || log === undefined, 'give port or log, not both');

const processSchema = section({
  run: text.describe('A shell command.'),
  env: environment,
  replicas: count.max(64).default(1),
  load: z.boolean().default(false).describe('The load is over when this exits 0.'),
  restart: z
    .union([z.boolean(), z.literal('always')], { error: 'expected true, false or always' })
    .default(true)
    .describe('true: after a crash or a kill. always: after exit 0 too.'),
  ready: ready.prefault({}).describe('By default, when it has opened a channel.'),
  role: name.optional().describe('Another name by which a drill may aim at it, such as dedup-store.'),
});

const LEDGER_KEYS = {
  file: text.optional().describe('One id a line.'),
  command: text.optional().describe('Prints one id a line.'),
  url: text
    .regex(
      /^(sqlite3?|postgres|postgresql|mysql|mariadb):|^\$\{/i,
      'must start with sqlite:, postgres://, mysql:// or mariadb://',
    )
    .optional(),
  sql: text.optional().describe('Selects one column.'),
};

const ledger = section(LEDGER_KEYS).refine(
  (given) => ['command', 'file', 'sql,url'].includes(Object.keys(given).toSorted().join()),
  'give one of { file }, { command } or { url, sql }',
);

const ledgers = z.union([ledger, z.record(name, ledger)], {
  error: 'expected a ledger, or a mapping of services to ledgers',
});

const commands = z
  .union([text, z.array(text).min(1)], { error: 'expected a command, or a list with one for each node' })
  .optional();

const broker = section({
  definitions: text.optional().describe("A file in RabbitMQ's export format."),
  version: written('a version such as 4.2 or 3.10.8', (word) =>
    /^\d+(\.\d+){0,2}$/.test(word) ? word : undefined,
  ).optional(),
  nodes: nodes.optional(),
  config: z
    .union([text, z.record(z.string(), scalar)], { error: 'expected a file, or a mapping of settings' })
    .optional()
    .describe('rabbitmq.conf for the sandbox: a file, its text, or a mapping.'),
  control: section(
    Object.fromEntries(NODE_ACTIONS.map((action) => [action, commands])) as Record<NodeAction, typeof commands>,
  )
    .optional()
    .describe('Commands that act on your own broker.'),
});

const feed = section({
  exchange: z.string().default(''),
  routingKey: scalar.transform(String).default(''),
  body: z
    .union([z.string(), z.record(z.string(), z.unknown()), z.array(z.unknown())], {
      error: 'expected text or a mapping',
    })
    .default('{"id":"{{id}}"}')
    .describe('Text, or a mapping to send as JSON. {{id}} stands for the id.'),
  ids: choice('kind of id', ['text', 'uuid', 'number']).default('text').describe('What the ids look like.'),
  rate: z.number().positive().optional().describe('Messages a second.'),
  headers: z.record(z.string(), scalar).default({}),
  contentType: text.optional(),
}).refine(
  ({ exchange, routingKey }) => exchange !== '' || routingKey !== '',
  'give an exchange, or a queue as the routingKey',
);

export const appSchema = section({
  messages: messages.default(200).describe('How many the load creates.'),
  id: written('property:messageId, property:correlationId, header:NAME or json:PATH', parseIdSelector)
    .prefault('property:messageId')
    .describe('Where a message carries its id.'),
  broker: broker.default({}),
  setup: text.optional().describe('Runs to its end before each run.'),
  teardown: text.optional().describe('Runs after each run, however that ends.'),
  processes: z
    .record(
      name
        .refine((word) => word !== EACH_PROCESS, 'this name is reserved')
        .refine((word) => !/^\d+$/.test(word), 'a name needs a letter'),
      processSchema,
    )
    .default({})
    .describe('Started in order, each once the one before is ready.'),
  feed: feed.optional().describe('relcheck is the producer.'),
  sink: z.array(text).min(1).optional().describe('relcheck is the consumer of these queues.'),
  ledgers: section({
    accepted: ledger.optional().describe('The ids that the app promised to deliver.'),
    applied: ledgers.optional().describe('One row for each effect.'),
    pending: ledger.optional().describe('The ids that are still in an outbox.'),
    parked: ledgers.optional().describe('The ids in a failure table.'),
  }).default({}),
  dependencies: z
    .record(name, section({ stop: text, start: text }))
    .default({})
    .describe('What the fault dependency-outage may take away.'),
  repair: text.optional().describe('verify --repair gives it the lost and stalled ids on stdin.'),
  deadLetterQueues: z.array(text).optional().describe('By default they are found from the topology.'),
  allow,
  settle: duration.prefault('15s').describe('How long a run may make no progress.'),
  timeout: duration.prefault('5m'),
});

export type AppFile = z.output<typeof appSchema>;
export type Feed = NonNullable<AppFile['feed']>;
