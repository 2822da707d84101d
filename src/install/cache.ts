import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import lockfile from 'proper-lockfile';
import { CannotRunError } from '../model/errors.js';

const COMPLETE = '.relcheck-complete';

export function cacheFolder(): string {
  const usual = process.env.RELCHECK_CACHE || envPaths('relcheck', { suffix: '' }).cache;
  if (/^[\w./@+-]+$/.test(usual)) return usual;
  // RabbitMQ's scripts do not start from a path with a space in it.
  const plain = `/var/tmp/relcheck-cache-${process.getuid!()}`;
  mkdirSync(plain, { recursive: true, mode: 0o700 });
  if (lstatSync(plain).uid === process.getuid!()) return plain;
  throw new CannotRunError('bad-cache', `${plain} is another user's. Set RELCHECK_CACHE to a path with no spaces.`);
}

/** The finished installs whose name starts with `program`. */
export function cachedPrefixes(program: string): string[] {
  const folder = cacheFolder();
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.startsWith(program) && existsSync(join(folder, name, COMPLETE)))
    .map((name) => join(folder, name));
}

/** Installs in place, since these programs cannot be moved. One process does the work, and others wait for it. */
export async function fillCache(name: string, install: (prefix: string) => Promise<void>): Promise<string> {
  const prefix = join(cacheFolder(), name);
  mkdirSync(cacheFolder(), { recursive: true });
  const retries = { retries: 1800, minTimeout: 500, maxTimeout: 500 };
  const release = await lockfile.lock(prefix, { realpath: false, retries });
  try {
    if (existsSync(join(prefix, COMPLETE))) return prefix;
    rmSync(prefix, { recursive: true, force: true });
    await install(prefix);
    writeFileSync(join(prefix, COMPLETE), '');
    return prefix;
  } finally {
    await release();
  }
}
