import { join } from 'node:path';
import { fillCache } from '../../src/install/cache.js';
import { conda } from '../../src/install/conda.js';

/** The `bin` folder of a conda-forge package. It is fetched once, into relcheck's cache. */
export async function condaBin(name: string, version: string) {
  const prefix = await fillCache(`test-${name}-${version}`, (folder) => conda.install({ name, version }, folder));
  return join(prefix, 'bin');
}
