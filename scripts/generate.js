// Writes the files that are made from the code. With --check it only says whether they are up to date.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { jsonSchemas } from '../dist/src/spec/json-schemas.js';
import { commandReference } from './command-reference.js';
import { drillTable, faultReference } from './fault-reference.js';
import { withSections } from './markdown.js';

const files = [
  ...Object.entries(jsonSchemas()).map(([name, schema]) => [`schemas/${name}`, `${JSON.stringify(schema, null, 2)}\n`]),
  withSections('docs/faults.md', { drills: drillTable(), faults: faultReference() }),
  withSections('docs/commands.md', { commands: await commandReference() }),
];

for (const [path, content] of files) {
  if (existsSync(path) && readFileSync(path, 'utf8') === content) continue;
  if (process.argv.includes('--check')) {
    console.error(`${path} is out of date. Run \`npm run generate\`.`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
}
