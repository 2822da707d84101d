import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { conda } from '../../src/install/conda.js';
import type { Cleanup } from '../../src/system/cleanup.js';
import { Group } from '../../src/system/group.js';
import { packagePath } from '../../src/system/package-path.js';
import { scratchFolder } from '../../src/system/scratch.js';

const NOBODY = { uid: 65534, gid: 65534 };
const output = (file: string, ...args: string[]) =>
  execFileSync(file, args, { cwd: packagePath('.'), encoding: 'utf8' }).trim();

/** An ordinary user with an empty home, who has two versions of Node, relcheck's tarball and its repository. */
export async function makeStranger(cleanup: Cleanup) {
  const home = scratchFolder(cleanup);
  const user = process.getuid!() === 0 ? NOBODY : {};
  for (const version of ['20', '24']) await conda.install({ name: 'nodejs', version }, join(home, `node${version}`));
  const tarball = join(home, output('npm', 'pack', '--silent', '--pack-destination', home));
  const repository = copyOfCheckout(join(home, 'repository'));
  const prebuilds = checkoutsSqlite(join(home, 'prebuilds'));
  // Node's files are hard links into conda's cache, and keep their owner.
  if (user === NOBODY) output('chown', '-R', `${NOBODY.uid}:${NOBODY.gid}`, tarball, repository, prebuilds);
  if (user === NOBODY) output('chown', `${NOBODY.uid}:${NOBODY.gid}`, home);

  const inherited = Object.entries(process.env).filter(([name]) => /CERT|CA_BUNDLE|proxy/i.test(name));
  const base = {
    ...Object.fromEntries(inherited),
    HOME: home,
    npm_config_registry: output('npm', 'config', 'get', 'registry'),
    npm_config_audit: 'false',
    npm_config_prefer_offline: 'true',
    npm_config_update_notifier: 'false',
  };

  /** Their shell, in a project of its own and with one version of Node. */
  function shell(project: string, node: string) {
    const cwd = join(home, project);
    const prefix = join(home, `node${node}`);
    const env = {
      ...base,
      PATH: [join(cwd, 'global/bin'), join(cwd, 'node_modules/.bin'), join(prefix, 'bin'), process.env.PATH].join(':'),
      npm_config_prefix: join(cwd, 'global'),
      npm_config_nodedir: prefix,
      // Where SQLite must compile, it takes seconds instead of minutes.
      ...{ CFLAGS: '-O0', CXXFLAGS: '-O0', JOBS: 'max' },
      ...(process.versions.node.startsWith(`${node}.`)
        ? { npm_config_better_sqlite3_local_prebuilds: prebuilds }
        : { npm_config_build_from_source: 'true' }),
    };
    /** Gives the script's stdout, and throws its last lines unless it exits 0. */
    async function run(script: string, variables: Record<string, string> = {}) {
      const lines = `mkdir -p "${cwd}"; cd "${cwd}"; [ -f package.json ] || echo '{"type":"module"}' >package.json\n${script}`;
      const group = new Group(cleanup, 'bash', ['-ec', lines], { ...user, cwd: home, env: { ...env, ...variables } });
      let stdout = '';
      group.child.stdout!.on('data', (chunk) => (stdout += chunk));
      const { code } = await group.exited;
      await group.closed;
      if (code !== 0) throw new Error([`${script}\nexited with ${code}`, ...group.lastLines(60)].join('\n'));
      return stdout.trim();
    }
    return { cwd, run };
  }
  return { tarball, gitUrl: `git+file://${repository}`, shell };
}

/** Of the files as they are now, committed or not. */
function copyOfCheckout(folder: string) {
  const files = output('git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && existsSync(packagePath(name)))) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    cpSync(packagePath(file), join(folder, file));
  }
  const git = (...args: string[]) => output('git', '-C', folder, ...args);
  git('init', '--quiet');
  git('add', '--all');
  git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '--quiet', '--message', 'A copy');
  return folder;
}

/** The checkout's binary, where better-sqlite3 12 looks before it downloads or compiles one. */
function checkoutsSqlite(folder: string) {
  const addon = packagePath('node_modules/better-sqlite3');
  const { version } = JSON.parse(readFileSync(join(addon, 'package.json'), 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  mkdirSync(folder);
  output('tar', '-C', addon, '-czf', join(folder, name), 'build/Release/better_sqlite3.node');
  return folder;
}
