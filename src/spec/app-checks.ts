import { distance } from 'fastest-levenshtein';
import { variablesIn } from '../system/variables.js';
import type { AppFile } from './app-schema.js';
import type { SourceFile } from './document.js';
import type { Path } from './issues.js';

const OF_THE_RUN = ['RELCHECK_DIR', 'RELCHECK_MESSAGES', 'RELCHECK_PORT', 'RELCHECK_RUN', 'RELCHECK_RATE'];
const OF_A_PROCESS = ['AMQP_HOST', 'AMQP_PORT', 'AMQP_URL', 'RELCHECK_REPLICA'];

/** What a drill needs beyond a well-formed file. */
export function checkDrillable(source: SourceFile, { processes, ledgers, feed, sink, id }: AppFile): void {
  if (Object.keys(processes).length === 0)
    throw source.error(['processes'], 'is missing; a drill needs a process to run');
  if (!ledgers.accepted && !feed) throw source.error(['ledgers', 'accepted'], 'is missing; give it, or a feed');
  if (!ledgers.applied && !sink) throw source.error(['ledgers', 'applied'], 'is missing; give it, or a sink');
  if (feed && id.in === 'json' && typeof feed.body === 'string' && !isJsonObject(feed.body)) {
    throw source.error(
      ['feed', 'body'],
      'must be JSON, since id points into it. An id is text, so write "{{id}}" in quotes',
    );
  }
}

/** An unset variable would quietly become an empty path or address. */
export function checkVariables(
  source: SourceFile,
  file: AppFile,
  purpose: 'drill' | 'verify',
  given: Record<string, string>,
): void {
  const outside = [...Object.keys(process.env), ...Object.keys(given)];
  const check = (value: unknown, path: Path, known: string[]): void => {
    if (typeof value === 'object' && value !== null) {
      for (const [key, inner] of Object.entries(value)) check(inner, [...path, key], known);
    }
    const unset = typeof value === 'string' ? variablesIn(value).find((name) => !known.includes(name)) : undefined;
    if (unset === undefined) return;
    const near = known.find((name) => distance(name.toUpperCase(), unset.toUpperCase()) <= 2);
    const hint = OF_A_PROCESS.includes(unset)
      ? ' Only processes and setup get it.'
      : near
        ? ` Did you mean \${${near}}?`
        : '';
    throw source.error(path, `\${${unset}} is not set.${hint}`);
  };
  const everywhere = purpose === 'drill' ? [...OF_THE_RUN, ...outside] : outside;
  check(file.ledgers, ['ledgers'], everywhere);
  if (purpose === 'verify') return;
  check({ teardown: file.teardown, dependencies: file.dependencies }, [], everywhere);
  check(file.setup, ['setup'], [...everywhere, ...OF_A_PROCESS]);
  for (const [name, { run, ready, env }] of Object.entries(file.processes)) {
    const known = [...OF_A_PROCESS, ...everywhere];
    for (const [variable, value] of Object.entries(env)) {
      check(value, ['processes', name, 'env', variable], known);
      known.push(variable);
    }
    check({ run, ready: { port: ready.port } }, ['processes', name], known);
  }
}

function isJsonObject(text: string): boolean {
  try {
    return JSON.parse(text) instanceof Object;
  } catch {
    return false;
  }
}
