import * as z from 'zod';
import { messageOf, UsageError } from '../model/errors.js';
import { mergeSettings, type Settings, type Topology } from '../model/topology.js';
import { readText, SourceFile } from './document.js';

const MAX_DEFINITIONS_BYTES = 8 * 2 ** 20;

const settings = z.record(z.string(), z.unknown()).default({});
const object = {
  name: z.string(),
  durable: z.boolean().default(true),
  auto_delete: z.boolean().default(false),
  arguments: settings,
};

/** Whatever it does not name is dropped: users, permissions, shovels, federation links, and the vhost of each object. */
const definitionsSchema = z.object({
  queues: z.array(z.object({ ...object, type: z.string().optional() })).default([]),
  exchanges: z.array(z.object({ ...object, type: z.string(), internal: z.boolean().default(false) })).default([]),
  bindings: z
    .array(
      z.object({
        source: z.string(),
        destination: z.string(),
        destination_type: z.enum(['queue', 'exchange']).default('queue'),
        routing_key: z.string().default(''),
        arguments: settings,
      }),
    )
    .default([]),
  policies: z
    .array(
      z.object({
        name: z.string(),
        pattern: z.string(),
        'apply-to': z.string().default('all'),
        priority: z.number().default(0),
        definition: settings,
      }),
    )
    .default([]),
});

export type Definitions = z.output<typeof definitionsSchema>;

export function loadDefinitions(path: string): Definitions {
  const text = readText(path, MAX_DEFINITIONS_BYTES);
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch (error) {
    const [cause] = messageOf(error).split(/ in JSON|, (?:\.\.\.)?"/); // What follows may quote a password hash.
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? '' : `:${text.slice(0, Number(position)).split('\n').length}`;
    throw new UsageError('bad-file', `${path}${line}: this is not JSON: ${cause}`);
  }
  // The YAML parser is far slower, and is needed only to tell a mistake's line.
  const definitions = definitionsSchema.safeParse(content).data ?? new SourceFile(path, text).parse(definitionsSchema);
  const queues = definitions.queues.map(({ type, ...queue }) => ({
    ...queue,
    arguments: { ...(type && { 'x-queue-type': type }), ...queue.arguments },
  }));
  const policies = definitions.policies
    .map((policy) => ({ ...policy, definition: withoutFederation(policy.definition) }))
    .filter(({ definition }) => Object.keys(definition).length > 0);
  if (queues.length + definitions.exchanges.length + definitions.bindings.length + definitions.policies.length === 0) {
    throw new UsageError('bad-file', `${path}: it defines no queues, exchanges, bindings or policies`);
  }
  return { ...definitions, queues, policies };
}

function withoutFederation(definition: Settings): Settings {
  return Object.fromEntries(Object.entries(definition).filter(([key]) => !key.startsWith('federation-')));
}

/** What the file says of the user's own broker, where relcheck imports nothing. */
export function topologyOf({ queues, exchanges, bindings }: Definitions): Topology {
  return {
    queues: queues.map((queue) => {
      const merged = mergeSettings({}, queue.arguments);
      return {
        name: queue.name,
        type: String(merged['queue-type'] ?? 'unknown'),
        durable: queue.durable,
        temporary: queue.auto_delete,
        settings: merged,
      };
    }),
    exchanges: exchanges.map(({ name, type, arguments: args }) => ({
      name,
      type,
      alternate: args['alternate-exchange'] as string | undefined,
    })),
    bindings: bindings.map(({ destination_type, routing_key, ...binding }) => ({
      ...binding,
      destinationType: destination_type,
      routingKey: routing_key,
    })),
  };
}
