import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Plugin } from '@oclif/core';
import { packagePath } from '../system/package-path.js';

/** With this list of the commands, oclif loads only the one that it runs. */
const MANIFEST = packagePath('oclif.manifest.json');
/** The compiler writes it whenever the build changes. An installed package has none. */
const BUILD_INFO = packagePath('dist/.tsbuildinfo');

export async function writeManifest(): Promise<void> {
  const plugin = new Plugin({ root: packagePath('.'), ignoreManifest: true, errorOnManifestCreate: true });
  await plugin.load();
  // A relcheck that starts meanwhile must not read half of it.
  const draft = packagePath(`dist/.manifest-${process.pid}`);
  writeFileSync(draft, JSON.stringify(plugin.manifest));
  renameSync(draft, MANIFEST);
}

/** After a bare `tsc` in a checkout, the manifest would hide new commands and flags. */
export function dropStaleManifest(): void {
  const [built, listed] = [BUILD_INFO, MANIFEST].map((path) => statSync(path, { throwIfNoEntry: false }));
  if (built && listed && built.mtimeMs > listed.mtimeMs) rmSync(MANIFEST, { force: true });
}
