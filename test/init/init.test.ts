import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { appSchema } from '../../src/spec/app-schema.js';
import { packagePath } from '../../src/system/package-path.js';
import { cli, folderWith } from '../support/cli.js';

const WORKFLOW = '.github/workflows/relcheck.yml';
const CONSUMER = `import { appendFileSync } from 'node:fs';
import amqp from 'amqplib';
const channel = await (await amqp.connect(process.env.AMQP_URL)).createChannel();
await channel.assertQueue('jobs');
await channel.consume('jobs', (message) => {
  appendFileSync(process.env.RELCHECK_DIR + '/applied.log', JSON.parse(message.content).id + '\\n');
  channel.ack(message);
});`;

const appFileIn = (cwd: string) => readFileSync(join(cwd, 'relcheck.yaml'), 'utf8');
const schemaOf = (cwd: string) => /^# yaml-language-server: \$schema=(.*)/.exec(appFileIn(cwd))![1]!;

test('the app file runs after two edits', async () => {
  const cwd = folderWith({ 'consumer.mjs': CONSUMER });
  symlinkSync(packagePath('node_modules'), join(cwd, 'node_modules'));
  expect((await cli(['init'], { cwd })).stdout).toMatch(/^Wrote relcheck.yaml\nWrote .github.*EDIT/s);
  const edited = appFileIn(cwd).replace('./start-consumer', 'node consumer.mjs').replace('Key: orders', 'Key: jobs');
  writeFileSync(join(cwd, 'relcheck.yaml'), edited);
  const { json, stderr } = await cli(['chaos', 'slow-network', '--json'], { cwd });
  expect(json, stderr).toMatchObject({ verdict: 'pass', runs: [{ app: 'relcheck.yaml', counts: { applied: 200 } }] });
});

test('the form for a producer, in its comments, is an app file too', async () => {
  const text = appFileIn((await cli(['init'])).cwd);
  const producer = parse(text.slice(text.lastIndexOf('# processes:')).replace(/^# /gm, ''));
  expect(appSchema.parse(producer)).toMatchObject({ sink: ['orders'], processes: { shopper: { load: true } } });
});

test("it points editors to the schema, in the project's own copy if there is one", async () => {
  expect(existsSync(fileURLToPath(schemaOf((await cli(['init'])).cwd)))).toBe(true);
  const cwd = folderWith({ 'node_modules/relcheck/schemas/app.schema.json': '{}' });
  await cli(['init'], { cwd });
  expect(schemaOf(cwd)).toBe('./node_modules/relcheck/schemas/app.schema.json');
});

test('it writes only what is missing', async () => {
  const cwd = folderWith({ 'relcheck.yaml': 'mine' });
  expect((await cli(['init', '--json'], { cwd })).json.files).toEqual([
    { path: 'relcheck.yaml', written: false },
    { path: WORKFLOW, written: true },
  ]);
  writeFileSync(join(cwd, WORKFLOW), 'mine too');
  expect(await cli(['init'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('overwrites nothing'),
  });
  expect([appFileIn(cwd), readFileSync(join(cwd, WORKFLOW), 'utf8')]).toEqual(['mine', 'mine too']);
});
