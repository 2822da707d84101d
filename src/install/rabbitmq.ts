import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import which from 'which';
import { CannotRunError, UsageError } from '../model/errors.js';
import type { Progress } from '../model/progress.js';
import { cachedPrefixes } from './cache.js';
import { fetchProgram, libraryPath } from './fetch.js';
import { versionMatches } from './source.js';

export interface RabbitInstall {
  version: string;
  /** The real start script: the wrapper in /usr/sbin switches user. */
  script: string;
  env: Record<string, string>;
}

const PACKAGE = 'rabbitmq-server';
const PREFERRED = '4.2';
const SYSTEM_HOMES = ['/usr/lib/rabbitmq', '/opt/rabbitmq', '/opt/homebrew/opt/rabbitmq', '/usr/local/opt/rabbitmq'];
const SCRIPT_FOLDERS = ['lib/rabbitmq/sbin', 'usr/lib/rabbitmq/bin', 'libexec/sbin', 'sbin', 'bin', '.'];

/** The system's installs, then the cached ones. Asking for some other version once does not change the default. */
export function knownInstalls(): RabbitInstall[] {
  const onPath = which.sync(PACKAGE, { nothrow: true });
  const system = [...SYSTEM_HOMES, ...(onPath ? [dirname(realpathSync(onPath))] : [])];
  return [...system, ...cachedPrefixes(PACKAGE)].flatMap((home) => installAt(home) ?? []);
}

export function defaultInstall(): RabbitInstall | undefined {
  const asked = cachedPrefixes(PACKAGE).filter((prefix) => !prefix.includes(`${PACKAGE}-default-`));
  return knownInstalls().find(
    ({ script, version }) => versionMatches(version, PREFERRED) || !asked.some((prefix) => script.startsWith(prefix)),
  );
}

export async function getRabbit(
  wanted: { version?: string; home?: string },
  progress: Progress,
): Promise<RabbitInstall> {
  const { version, home } = wanted;
  if (home !== undefined) {
    const install = installAt(resolve(home));
    if (install && versionMatches(install.version, version)) return install;
    const found = install ? `RabbitMQ ${install.version}, not ${version}` : 'no RabbitMQ';
    throw new UsageError('bad-flag', `--rabbitmq-home ${home} holds ${found}.`);
  }
  const known = version
    ? knownInstalls().find((install) => versionMatches(install.version, version))
    : defaultInstall();
  if (known) return known;
  const bundled = /^erlang-(?!base-hipe)/;
  const prefix = await fetchProgram({ name: PACKAGE, version, preferred: PREFERRED, bundled }, progress);
  const fetched = installAt(prefix);
  if (!fetched) throw new CannotRunError('not-installed', `${prefix} holds no RabbitMQ. Delete it and try again.`);
  return fetched;
}

function installAt(home: string): RabbitInstall | undefined {
  for (const folder of SCRIPT_FOLDERS) {
    if (!existsSync(join(home, folder, PACKAGE))) continue;
    const script = realpathSync(join(home, folder, PACKAGE));
    const plugins = join(script, '../../plugins');
    const version = existsSync(plugins) && /^rabbit-(\d+\.\d+\.\d+)/m.exec(readdirSync(plugins).join('\n'))?.[1];
    if (version) return { version, script, env: erlangEnvironment(script) };
  }
  return undefined;
}

/** The Erlang that was installed with the script comes first: another may be too old or too new for it. */
function erlangEnvironment(script: string): Record<string, string> {
  const usual = `${process.env.PATH}:/usr/bin:/bin`;
  for (let folder = dirname(script); folder !== '/'; folder = dirname(folder)) {
    const bin = join(folder, 'lib/erlang/bin');
    if (existsSync(join(bin, 'erl')))
      return { PATH: `${bin}:${usual}`, ...(folder === '/usr' ? {} : libraryPath(dirname(folder))) };
  }
  return { PATH: usual };
}
