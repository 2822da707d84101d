import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, vi } from 'vitest';
import { Cleanup } from '../../src/system/cleanup.js';
import { packagePath } from '../../src/system/package-path.js';
import { runProgram } from '../../src/system/run-program.js';
import { scratchFolder } from '../../src/system/scratch.js';
import { startMariadb, startPostgres } from './databases.js';

/** What examples/README.md tells a reader to do first. Each gives the variables that its app files need. */
const PREPARATIONS = {
  'node-connection-manager': async (cleanup: Cleanup, cwd: string) => {
    await runProgram(cleanup, 'npm', ['ci', '--ignore-scripts', '--prefer-offline', '--no-audit'], { cwd });
    return {};
  },
  'python-pika': async (cleanup: Cleanup) => ({ DATABASE_URL: (await startPostgres(cleanup)).url }),
  'java-mariadb': async (cleanup: Cleanup) => ({ DATABASE_URL: (await startMariadb(cleanup)).url }),
};

/** A private copy of an example, ready to run once its variables are in the environment. */
export async function prepareExample(cleanup: Cleanup, name: keyof typeof PREPARATIONS) {
  const copy = scratchFolder(cleanup);
  const filter = (path: string) => !['node_modules', 'build', '.relcheck'].includes(basename(path));
  cpSync(packagePath('examples'), copy, { recursive: true, filter });
  const folder = join(copy, name);
  const variables: Record<string, string> = await PREPARATIONS[name](cleanup, folder);
  return { folder, variables };
}

/**
 * An example for the tests of a describe block. Its variables are in the environment meanwhile, so
 * `drill(broker, 'unroutable', { app: example.app('naive') })` works, and so does the CLI.
 */
export function useExample(name: keyof typeof PREPARATIONS) {
  const cleanup = new Cleanup();
  let folder: string;
  beforeAll(async () => {
    const example = await prepareExample(cleanup, name);
    folder = example.folder;
    for (const [variable, value] of Object.entries(example.variables)) vi.stubEnv(variable, value);
    cleanup.defer(() => vi.unstubAllEnvs());
  });
  afterAll(() => cleanup.close());
  return { app: (file: string) => join(folder, `${file}.yaml`) };
}
