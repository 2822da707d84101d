import which from 'which';
import { powerSwitchObstacle } from '../broker/sandbox/disk.js';
import { cachedPrefixes, cacheFolder } from '../install/cache.js';
import { installCommand, SOURCES } from '../install/fetch.js';
import { defaultInstall, knownInstalls } from '../install/rabbitmq.js';
import { messageOf } from '../model/errors.js';
import { withCleanup } from '../system/cleanup.js';
import { packagePath } from '../system/package-path.js';
import { runProgram } from '../system/run-program.js';

export interface Diagnosis {
  name: string;
  /** `limited` costs some drills, and `missing` all of them. */
  status: 'ok' | 'limited' | 'missing';
  text: string;
}

/** What this machine can run. It starts no broker and fetches nothing. */
export async function diagnose(): Promise<Diagnosis[]> {
  const sources = SOURCES.filter((source) => source.tool());
  const chosen = defaultInstall();
  const others = new Map(
    knownInstalls()
      .filter(({ script }) => script !== chosen?.script)
      .map(({ version, script }) => [script, version]),
  );
  const redis = which.sync('redis-server', { nothrow: true }) ?? cachedPrefixes('redis-server')[0];
  const fetchable = (program: string, lacking: Diagnosis['status']): Omit<Diagnosis, 'name'> =>
    sources[0]
      ? { status: 'ok', text: `none yet; it will be fetched from ${sources[0].name} when first needed` }
      : { status: lacking, text: `none; install it with \`${installCommand(program)}\`` };
  const power = powerSwitchObstacle();
  return [
    { name: 'node', status: 'ok', text: `${process.version} on ${process.platform} ${process.arch}` },
    { name: 'sqlite', ...(await sqlite()) },
    {
      name: 'rabbitmq',
      ...(chosen
        ? { status: 'ok', text: `${chosen.version} at ${chosen.script}` }
        : fetchable('rabbitmq-server', 'missing')),
    },
    ...[...others].map(([script, version]): Diagnosis => ({
      name: 'rabbitmq',
      status: 'ok',
      text: `${version} at ${script}, with --rabbitmq ${version}`,
    })),
    sources[0]
      ? {
          name: 'fetching',
          status: 'ok',
          text: `${sources.map((source) => `${source.name} with ${source.tool()}`).join(', ')}, into ${cacheFolder()}`,
        }
      : {
          name: 'fetching',
          status: 'limited',
          text: 'no micromamba, mamba, conda or apt-get, so only installed versions can be used',
        },
    { name: 'redis', ...(redis ? { status: 'ok', text: redis } : fetchable('redis-server', 'limited')) },
    {
      name: 'power-loss',
      status: power ? 'limited' : 'ok',
      text: power ?? 'root, loop devices and mkfs.ext4 are there',
    },
  ];
}

/** In a process of its own, since an addon built for another Node can crash the one that loads it. */
async function sqlite(): Promise<Omit<Diagnosis, 'name'>> {
  const script = "console.log(require('better-sqlite3')(':memory:').prepare('select sqlite_version()').pluck().get())";
  try {
    const args = ['--input-type=commonjs', '-e', script];
    return {
      status: 'ok',
      text: (
        await withCleanup((cleanup) => runProgram(cleanup, process.execPath, args, { cwd: packagePath('.') }))
      ).trim(),
    };
  } catch (error) {
    return {
      status: 'missing',
      text: `better-sqlite3 does not load; run \`npm rebuild better-sqlite3\`. ${messageOf(error).split('\n')[0]}`,
    };
  }
}
