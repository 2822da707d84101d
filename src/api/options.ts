import * as z from 'zod';
import { BENCH_MODES, BENCH_QUEUE_TYPES } from '../model/bench-result.js';
import { UsageError } from '../model/errors.js';
import { DEDUP_KINDS, FLAW_NAMES, QUEUE_TYPES } from '../pipeline/settings.js';
import { unknownName } from '../schema/nearest.js';
import { section } from '../schema/values.js';
import { explainIssues } from '../spec/issues.js';

// Each option is a flag's name in camel case. Names and types are checked here, and values by the command.

/** A number with its unit, such as `500ms`, `10s` or `2m`. */
export type Duration = `${number}${'us' | 'ms' | 's' | 'm' | 'h' | 'd'}`;

const duration = z.custom<Duration>(
  (value) => typeof value === 'string',
  'expected a duration such as "500ms" or "2s"',
);
const amount = z.union([z.number(), z.string()], { error: 'expected a number or text' });
const text = z.string().min(1, 'must not be empty');

const word = <const Word extends string>(what: string, words: readonly Word[]) =>
  z.enum(words, { error: ({ input }) => unknownName(what, String(input), words) });

const oneOrMore = <Item>(item: z.ZodType<Item, Item>) =>
  z.preprocess((value: Item | readonly Item[]) => [value].flat(), z.array(item).min(1, 'must not be empty'));

const shared = {
  /** The folder that paths are relative to. By default this process's. */
  cwd: text,
  /** Stops the work, cleans up, and rejects with the signal's reason. */
  signal: z.custom<AbortSignal>((value) => value instanceof AbortSignal, 'expected an AbortSignal'),
  /** Gets each line of progress. */
  onProgress: z.custom<(line: string) => void>((value) => typeof value === 'function', 'expected a function'),
  /** Your own broker, one URL a node. By default RELCHECK_URL, or else a sandbox. */
  url: oneOrMore(text),
  tlsCa: text,
  tlsCert: text,
  tlsKey: text,
  /** The sandbox's version, such as `4.2`. */
  rabbitmq: text,
  rabbitmqHome: text,
  /** A file for one self-contained page. */
  html: text,
  /** A file for a Markdown summary. */
  markdown: text,
};

const ofAnApp = {
  /** The app file, or `built-in`. By default ./relcheck.yaml if there is one, else the built-in pipeline. */
  app: text,
  /** Where runs are kept. By default .relcheck. */
  out: text,
  /** A file for a JUnit XML report. */
  junit: text,
};

export const drillOptions = {
  ...shared,
  ...ofAnApp,
  nodes: z.int(),
  /** How many messages the load creates. */
  messages: z.int(),
  /** Gives the same fault schedule again. */
  seed: z.int(),
  /** How long a run may make no progress. */
  settle: duration,
  /** Soak: keep the faults coming for this long. */
  duration,
  /** Only this part of the work, such as `2/8`. */
  shard: text,
  listen: text,
  /** A mistake to build into the built-in pipeline. */
  flaw: word('flaw', FLAW_NAMES),
  queueType: word('queue type', QUEUE_TYPES),
  dedup: word('dedup', DEDUP_KINDS),
  killCmd: oneOrMore(text),
  stopCmd: oneOrMore(text),
  startCmd: oneOrMore(text),
  pauseCmd: oneOrMore(text),
  resumeCmd: oneOrMore(text),
};

export const verifyOptions = {
  ...shared,
  ...ofAnApp,
  /** The wait before an id that looks wrong is read again. By default 10s. */
  grace: duration,
  /** The stored run whose RELCHECK_DIR to read. */
  run: text,
  /** Queues whose depth to look at. They need `url`. */
  queue: oneOrMore(text),
  /** A file for every offending id. */
  idsOut: text,
  /** Hand the lost and stalled ids to the app file's repair command, and verify again. */
  repair: z.boolean(),
};

export const confirmsOptions = {
  ...shared,
  nodes: z.int(),
  /** By default single, batch and async. Every combination of the lists becomes a row. */
  mode: oneOrMore(word('mode', BENCH_MODES)),
  queueType: oneOrMore(word('queue type', BENCH_QUEUE_TYPES)),
  /** Bytes, or text such as `4KiB`. */
  size: oneOrMore(amount),
  batchSize: oneOrMore(z.int()),
  window: oneOrMore(z.int()),
  publishers: oneOrMore(z.int()),
  /** How long to measure each row. By default 3s. */
  duration,
  /** Measure this many messages a row instead. */
  messages: z.int(),
  warmup: duration,
  repeat: z.int(),
  /** Messages a second in all. */
  rate: z.int(),
  transient: z.boolean(),
  confirmTimeout: duration,
  /** A share, such as 0.01 or `1%`. */
  nackRate: amount,
  callbackCost: duration,
  latency: duration,
  /** Fail if a row is below this many messages a second. */
  minRate: z.int(),
  /** Fail if a row's p99 latency is above this. */
  maxP99: duration,
  /** Fail if a row is slower than in this file of an earlier result. */
  baseline: text,
  tolerance: amount,
  csv: text,
  hdr: text,
};

export const drillNames = oneOrMore(text);

type Given<Shape extends z.ZodRawShape> = { [Name in keyof Shape]?: z.input<Shape[Name]> };

export type DrillOptions = Given<typeof drillOptions>;
export type VerifyOptions = Given<typeof verifyOptions>;
export type ConfirmsOptions = Given<typeof confirmsOptions>;

export function checkedOptions<Shape extends z.ZodRawShape>(shape: Shape, options: Given<Shape>) {
  return checked('options', section(shape).partial(), options);
}

export function checked<T>(name: string, schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value, { reportInput: true });
  if (!error) return data;
  const { path, cause } = explainIssues(error.issues)[0]!;
  throw new UsageError('bad-option', `${[name, ...path.slice(0, 1)].join('.')}: ${cause}`);
}
