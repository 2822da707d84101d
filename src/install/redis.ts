import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import type { Progress } from '../model/progress.js';
import { shellQuote } from '../model/text.js';
import { cachedPrefixes } from './cache.js';
import { fetchProgram, libraryPath } from './fetch.js';

const PACKAGE = 'redis-server';

/** The start of a shell command that runs redis-server: an installed one, or else one fetched into the cache. */
export async function redisCommand(progress: Progress): Promise<string> {
  const installed = which.sync(PACKAGE, { nothrow: true });
  if (installed) return shellQuote(installed);
  const prefix = cachedPrefixes(PACKAGE)[0] ?? (await fetchProgram({ name: PACKAGE, bundled: /^redis-/ }, progress));
  const program = join(prefix, existsSync(join(prefix, 'bin', PACKAGE)) ? 'bin' : 'usr/bin', PACKAGE);
  return [
    ...Object.entries(libraryPath(prefix)).map(([name, value]) => `${name}=${shellQuote(value)}`),
    shellQuote(program),
  ].join(' ');
}
