import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const root = dirname(createRequire(import.meta.url).resolve('relcheck/package.json'));

/** A path inside relcheck's own package, the same from the source and from the build. */
export function packagePath(relative: string): string {
  return join(root, relative);
}
