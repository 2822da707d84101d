import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { withCleanup } from '../system/cleanup.js';
import { runProgram } from '../system/run-program.js';
import { scratchFolder } from '../system/scratch.js';
import { type Source, versionMatches } from './source.js';

const ONLY_DEPENDS = ['recommends', 'suggests', 'conflicts', 'breaks', 'replaces', 'enhances'].map(
  (kind) => `--no-${kind}`,
);

/** Downloads Debian's packages and unpacks them, which needs no root. */
export const debian: Source = {
  name: 'debian',
  tool: () => which.sync('apt-get', { nothrow: true }) ?? undefined,
  install: ({ name, version, bundled }, prefix) =>
    withCleanup(async (cleanup) => {
      const cwd = scratchFolder(cleanup);
      // Package lists of our own: the system's may be empty or stale, and only root can update them.
      for (const folder of ['lists/partial', 'cache']) mkdirSync(join(cwd, folder), { recursive: true });
      const settings = [`Dir::State::Lists=${cwd}/lists`, `Dir::Cache=${cwd}/cache`, 'Debug::NoLocking=1'];
      const apt = (tool: string, ...args: string[]): Promise<string> =>
        runProgram(cleanup, tool, [...args, ...settings.flatMap((setting) => ['-o', setting])], {
          cwd,
          env: { ...process.env, LC_ALL: 'C' },
        });
      await apt('apt-get', 'update');
      const offered = /Candidate: (?:\d+:)?([\d.]+)/.exec(await apt('apt-cache', 'policy', name))?.[1];
      if (!offered || !versionMatches(offered, version)) throw new Error(`it offers ${offered ?? 'no such package'}`);

      const missing = (await apt('apt-get', 'install', '--simulate', '--no-install-recommends', name)).match(
        /(?<=^Inst )\S+/gm,
      );
      const needed = (await apt('apt-cache', 'depends', '--recurse', ...ONLY_DEPENDS, name)).split('\n');
      const packages = new Set([name, ...(missing ?? []), ...needed.filter((line) => bundled?.test(line))]);
      await apt('apt-get', 'download', ...packages);
      mkdirSync(prefix);
      for (const file of readdirSync(cwd).filter((entry) => entry.endsWith('.deb'))) {
        await runProgram(cleanup, 'dpkg', ['-x', file, prefix], { cwd });
      }
      relocateErlang(prefix);
    }),
};

/** Debian's `erl` script has its root written into it. */
function relocateErlang(prefix: string): void {
  const script = join(prefix, 'usr/lib/erlang/bin/erl');
  if (!existsSync(script)) return;
  writeFileSync(script, readFileSync(script, 'utf8').replaceAll('/usr/lib/erlang', join(prefix, 'usr/lib/erlang')));
}
