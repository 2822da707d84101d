import { dirname, join, resolve } from 'node:path';
import type { ProcessSpec } from '../app/process-spec.js';
import type { BrokerOptions } from '../broker/options.js';
import type { LedgerSpec } from '../ledger/ledger.js';
import { type Ledger, READING_ORDER } from '../ledger/read.js';
import { type AppFile, appSchema } from './app-schema.js';
import { checkDrillable, checkVariables } from './app-checks.js';
import { type Definitions, loadDefinitions } from './definitions.js';
import { MAX_FILE_BYTES, readText, SourceFile } from './document.js';

export const DEFAULT_APP_FILE = 'relcheck.yaml';

export interface App extends Omit<AppFile, 'processes' | 'ledgers' | 'broker'> {
  /** What reports call it. */
  name: string;
  /** Its app file. The built-in pipeline has none to point to. */
  file?: string;
  folder: string;
  processes: ProcessSpec[];
  /** In the order in which they are read. */
  ledgers: Ledger[];
  broker: BrokerOptions;
  definitions?: Definitions;
  /** Variables for its commands, besides those of the environment and of the run. */
  variables: Record<string, string>;
  /** For an app that names its objects after RELCHECK_RUN: those that it makes, which relcheck may look into and removes. */
  objects?(run: string): { queues: string[]; exchanges: string[] };
}

export interface LoadOptions {
  /** To verify, only the ledgers are needed. */
  purpose: 'drill' | 'verify';
  variables?: Record<string, string>;
  /** A drill always has them. */
  withDefinitions?: boolean;
}

export function loadApp(path: string, { purpose, variables = {}, withDefinitions }: LoadOptions): App {
  const source = new SourceFile(path);
  const file = source.parse(appSchema);
  if (purpose === 'drill') checkDrillable(source, file);
  checkVariables(source, file, purpose, variables);
  const folder = resolve(dirname(path));
  const beside = (name: string): string => (name.startsWith('/') ? name : join(dirname(path), name));
  const { definitions, version, nodes, config, control } = file.broker;
  const drilled = purpose === 'drill';
  return {
    ...file,
    name: path,
    file: path,
    folder,
    variables,
    processes: Object.entries(file.processes).map(([name, spec]) => ({ name, ...spec })),
    ledgers: READING_ORDER.flatMap((place) =>
      namedLedgers(file.ledgers[place]).map(([name, spec]) => ({ place, name, ...spec })),
    ),
    broker: {
      rabbitmq: version,
      nodes,
      config: drilled ? configText(config, beside) : undefined,
      control,
      controlFolder: folder,
    },
    definitions:
      (drilled || withDefinitions) && definitions !== undefined ? loadDefinitions(beside(definitions)) : undefined,
  };
}

/** Tells an app file from a scenario file, so that they can share a folder. */
export function isAppFile(path: string): boolean {
  const text = readText(path, MAX_FILE_BYTES);
  return /^(processes|ledgers)\s*:/m.test(text) && !/^faults\s*:/m.test(text);
}

function namedLedgers(entry: LedgerSpec | Record<string, LedgerSpec> | undefined): [string, LedgerSpec][] {
  if (entry === undefined) return [];
  return Object.values(entry).some((value) => typeof value === 'string')
    ? [['', entry as LedgerSpec]]
    : Object.entries(entry);
}

function configText(config: AppFile['broker']['config'], beside: (name: string) => string): string | undefined {
  if (typeof config === 'object')
    return Object.entries(config)
      .map(([key, value]) => `${key} = ${value}`)
      .join('\n');
  const text = config === undefined || config.includes('=') ? config : readText(beside(config), MAX_FILE_BYTES);
  return text?.replaceAll('\r', '');
}
