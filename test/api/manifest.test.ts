import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/system/package-path.js';
import { folderWith } from '../support/cli.js';

test('a manifest from before the last build hides no command, and an installed one is used', () => {
  const checkout = folderWith();
  for (const part of ['package.json', 'bin', 'dist', 'scripts'])
    cpSync(packagePath(part), join(checkout, part), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(checkout, 'node_modules'));
  const node = (...args: string[]) => execFileSync(process.execPath, args, { cwd: checkout, encoding: 'utf8' });
  const path = join(checkout, 'oclif.manifest.json');
  node('scripts/manifest.js');
  const manifest = JSON.parse(readFileSync(path, 'utf8'));
  delete manifest.commands.doctor;
  function helpWithOldManifest() {
    writeFileSync(path, JSON.stringify(manifest));
    utimesSync(path, 1, 1);
    return node('bin/run.js', '--help');
  }
  expect(helpWithOldManifest()).toContain('doctor');
  rmSync(join(checkout, 'dist/.tsbuildinfo'));
  expect(helpWithOldManifest()).not.toContain('doctor');
});
