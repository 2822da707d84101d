// npm runs this in a clone: after an install there, before a pack, and during an install from git.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/typescript')) {
  console.error(
    'relcheck cannot be built without its development dependencies, which npm leaves out of a global install from git.\n' +
      'Run `npm pack GIT_URL` (or, in a clone, `npm ci && npm pack`), and install the tarball that it writes.',
  );
  process.exit(1);
}
process.exitCode = spawnSync('npm', ['run', '--silent', 'build'], { stdio: 'inherit' }).status ?? 1;
