import * as z from 'zod';
import { FAULTS } from '../faults/all.js';
import type { Fault } from '../faults/fault.js';
import type { Amount, At, ScheduledFault, Time } from '../faults/scheduled.js';
import { type Step, STEPS } from '../model/events.js';
import { OFFENDING_CLASSES, type OffendingClass } from '../model/result.js';
import { unknownName } from '../schema/nearest.js';
import { boundedDuration, count, duration, section, text, written } from '../schema/values.js';
import { allow, environment, messages, nodes } from './shared-schema.js';

function parseAmount(word: string): Amount | undefined {
  if (/^[1-9]\d*$/.test(word)) return { count: Number(word) };
  const percent = Number(/^(\d+(?:\.\d+)?)\s*%$/.exec(word)?.[1]);
  return percent > 0 && percent <= 100 ? { share: percent / 100 } : undefined;
}

function parseTime(word: string): Time | undefined {
  const ms = boundedDuration(word);
  return ms === undefined ? undefined : { ms };
}

function each<Key extends string, Value>(keys: readonly Key[], value: Value): Record<Key, Value> {
  return Object.fromEntries(keys.map((key) => [key, value])) as Record<Key, Value>;
}

const amount = written('a count from 1, or a share up to 100%', parseAmount);

const AT_FORMS = 'a step such as { ack: 40% }, a time such as 2s, recovery or healed';
const atSchema = z.union(
  [
    section(each(STEPS, amount.optional())).refine(
      (steps) => Object.keys(steps).length === 1,
      `name exactly one of ${STEPS.join(', ')}`,
    ),
    written(
      AT_FORMS,
      (word) => (['recovery', 'healed'] as const).find((known) => known === word.toLowerCase()) ?? parseTime(word),
    ),
  ],
  { error: `expected ${AT_FORMS}` },
);

const timing = {
  at: atSchema.optional().describe('When it fires. By default half way through.'),
  after: duration.optional().describe('A delay between the trigger and the fault.'),
  times: count.max(100_000).optional().describe('How often it fires.'),
  every: written('a count, a share or a duration', (word) => parseAmount(word) ?? parseTime(word))
    .optional()
    .describe('The distance between firings.'),
  process: text
    .optional()
    .describe('Count and hit only this process; or each, for a trigger of its own on every process.'),
  optional: z.boolean().optional().describe('The run can pass without this fault, if another one hit.'),
};

type Entry = z.output<z.ZodObject<typeof timing>> & { fault: string; for?: number };

function entrySchema(fault: Fault): z.ZodObject {
  const lasting: z.ZodRawShape =
    fault.forMs === undefined ? {} : { for: duration.optional().describe('How long until it heals.') };
  return section({ fault: z.literal(fault.name).describe(fault.summary), ...timing, ...lasting, ...fault.options });
}

function schedule({
  fault: name,
  at,
  after,
  times,
  every,
  for: forMs,
  process,
  optional,
  ...options
}: Entry): ScheduledFault {
  const fault = FAULTS.find((known) => known.name === name)!;
  const trigger = at === undefined ? { step: fault.on?.[0] ?? 'publish', share: 0.5 } : triggerOf(at);
  return {
    fault,
    options,
    at: trigger,
    afterMs: after ?? 0,
    times: times ?? 1,
    every,
    forMs: forMs ?? fault.forMs ?? 0,
    process,
    optional: optional ?? false,
  };
}

function triggerOf(at: z.output<typeof atSchema>): At {
  if (typeof at === 'string' || 'ms' in at) return at;
  const [step, reached] = Object.entries(at)[0] as [Step, Amount];
  return { step, ...reached };
}

const faultSchema = z
  .preprocess(
    (entry) => {
      const name = (entry as { fault?: unknown } | null)?.fault;
      return typeof name === 'string' ? { ...(entry as object), fault: name.trim().toLowerCase() } : entry;
    },
    z.discriminatedUnion('fault', FAULTS.map(entrySchema) as [z.ZodObject], {
      error: ({ input }) => {
        const name = (input as { fault?: unknown } | null)?.fault;
        return name === undefined
          ? 'is missing; name a fault, as in { fault: cut }'
          : unknownName(
              'fault',
              String(name),
              FAULTS.map((fault) => fault.name),
            );
      },
    }),
  )
  .transform((entry) => schedule(entry as Entry));

export const scenarioSchema = section({
  description: z.string().trim().default('').describe('What goes wrong, in a sentence.'),
  app: text.optional().describe('The app file, from this file. --app overrides it.'),
  faults: z.array(faultSchema).max(100),
  allow,
  limits: section({
    ...each<OffendingClass, z.ZodOptional<z.ZodInt>>(OFFENDING_CLASSES, z.int().min(0).optional()),
    recovery: duration.optional().describe('From a heal to the next progress.'),
    window: duration.optional().describe('From accepted to applied.'),
  })
    .default({})
    .describe('Maxima. A class with a limit fails only above it.'),
  messages: messages.optional().describe("Overrides the app file's. --messages overrides both."),
  nodes: nodes.optional().describe('It needs a cluster of at least this many nodes.'),
  spread: duration.optional().describe('Ask the load, through RELCHECK_RATE, to last this long.'),
  env: environment.describe("More variables for the app's commands."),
});
