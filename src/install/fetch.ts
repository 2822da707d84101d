import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CannotRunError, messageOf } from '../model/errors.js';
import type { Progress } from '../model/progress.js';
import { fillCache } from './cache.js';
import { conda } from './conda.js';
import { debian } from './debian.js';
import type { Source, Wanted } from './source.js';

export const SOURCES: Source[] = [conda, debian];

/** Fetches a program into the user's cache from the first source that has it, and gives its prefix. */
export async function fetchProgram(wanted: Wanted, progress: Progress): Promise<string> {
  const title = [wanted.name, wanted.version].filter(Boolean).join(' ');
  const failures: string[] = [];
  for (const source of SOURCES.filter((candidate) => candidate.tool())) {
    progress.step(`Fetching ${title} from ${source.name}, once`);
    try {
      const name = `${wanted.name}-${wanted.version ?? 'default'}-${source.name}`;
      return await fillCache(name, (prefix) => source.install(wanted, prefix));
    } catch (error) {
      failures.push(`${source.name}: ${messageOf(error)}`);
    }
  }
  const advice = `Install it with \`${installCommand(wanted.name)}\`, or install micromamba so that relcheck can fetch it.`;
  throw new CannotRunError('not-installed', [`Found no ${title}. ${advice}`, ...failures].join('\n'));
}

/** Lets unpacked Debian programs find the libraries that were unpacked with them. */
export function libraryPath(prefix: string): Record<string, string> {
  const lib = join(prefix, 'usr/lib');
  if (!existsSync(lib)) return {};
  const folders = readdirSync(lib).filter((name) => name.includes('-linux-'));
  return { LD_LIBRARY_PATH: folders.map((name) => join(lib, name)).join(':') };
}

export function installCommand(name: string): string {
  if (process.platform === 'darwin') return `brew install ${name.replace(/-server$/, '')}`;
  if (existsSync('/etc/alpine-release')) return `sudo apk add ${name}`;
  if (existsSync('/etc/arch-release')) return `sudo pacman -S ${name.replace(/-server$/, '')}`;
  return existsSync('/etc/debian_version') ? `sudo apt-get install ${name}` : `sudo dnf install ${name}`;
}
