import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join } from 'node:path';
import type * as z from 'zod';
import { UsageError } from '../model/errors.js';
import { unknownName } from '../schema/nearest.js';
import { packagePath } from '../system/package-path.js';
import { SourceFile } from './document.js';
import { scenarioSchema } from './scenario-schema.js';

export interface Scenario extends z.output<typeof scenarioSchema> {
  name: string;
  source: SourceFile;
  builtIn: boolean;
}

const DRILLS = packagePath('scenarios');
const YAML_FILE = /\.ya?ml$/i;

/** With `text`, the file need not exist. */
export function loadScenario(path: string, text?: string): Scenario {
  const source = new SourceFile(path, text);
  const scenario = source.parse(scenarioSchema);
  for (const [index, { at, every, times }] of scenario.faults.entries()) {
    const refuse = (key: string, cause: string): UsageError => source.error(['faults', index, key], cause);
    if (typeof at === 'string' && index === 0)
      throw refuse('at', `${at} follows the fault before, and this is the first`);
    if (every && times === 1) throw refuse('every', 'does nothing without times');
    const counts = at === 'recovery' || (typeof at === 'object' && 'step' in at);
    if (every && !('ms' in every) && !counts)
      throw refuse('every', 'must be a duration, since this trigger counts no frames');
  }
  const app = scenario.app && (isAbsolute(scenario.app) ? scenario.app : join(dirname(path), scenario.app));
  return { ...scenario, app, name: basename(path, extname(path)), source, builtIn: dirname(path) === DRILLS };
}

export function drillNames(): string[] {
  return readdirSync(DRILLS)
    .map((file) => file.replace(YAML_FILE, ''))
    .toSorted();
}

export function loadDrill(name: string): Scenario {
  const known = drillNames();
  const wanted = name.trim().toLowerCase();
  if (known.includes(wanted)) return loadScenario(join(DRILLS, `${wanted}.yaml`));
  const hint = YAML_FILE.test(name)
    ? `For a file, use \`relcheck run ${name}\`.`
    : '`relcheck chaos list` shows them all.';
  throw new UsageError('unknown-drill', `${unknownName('drill', name, known)} ${hint}`);
}

/** A folder stands for the YAML files in and under it, other than app files and what is hidden. */
export function scenarioFiles(path: string, isAppFile: (file: string) => boolean): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const files = filesUnder(path).filter((file) => !isAppFile(file));
  if (files.length === 0)
    throw new UsageError('bad-file', `${path}: there is no scenario file (*.yaml) in this folder`);
  return files;
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? filesUnder(path) : YAML_FILE.test(path) ? [path] : [];
    })
    .toSorted();
}
