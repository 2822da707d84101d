import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/system/package-path.js';

const BY_NAME =
  /\b(npx|bunx|(npm|pnpm|yarn|bun) (i|install|add|exec|dlx))( -\S+)* relcheck(?![\w.-])|"relcheck": *"[\^~\d*]/;

// Whoever registered the name would get to run code on our users' machines.
test('no page, example or message fetches a package named relcheck from a registry', () => {
  const files = ['.', 'docs', 'examples', 'src', 'commands']
    .flatMap((folder) => readdirSync(packagePath(folder), { recursive: folder !== '.', withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('/node_modules'))
    .map((entry) => join(entry.parentPath, entry.name));
  expect(files).toContain(packagePath('examples/ci/github-actions.yml'));
  expect(files.filter((file) => BY_NAME.test(readFileSync(file, 'utf8')))).toEqual([]);
});
