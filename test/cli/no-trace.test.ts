import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { appFile, consumer, producer } from '../support/apps.js';
import { folderWith, startCli } from '../support/cli.js';
import { PATIENTLY, processesWith } from '../support/leftovers.js';

test.each([
  ['SIGINT', 130, 'while the broker boots', /beam/],
  ['SIGKILL', null, 'while the broker boots', /beam/],
  ['SIGTERM', 143, 'under load', /producer\.mjs/],
  ['SIGKILL', null, 'while the broker is frozen', /pause-broker\n/],
] as const)('%s (exit %s) %s leaves no process and no folder', async (signal, exitCode, _, moment) => {
  const TMPDIR = folderWith();
  const daemon = consumer({}, { run: `setsid sleep 600 & exec ${consumer().run}` });
  const app = appFile(
    { messages: 100_000, processes: { points: daemon, shop: producer() }, setup: 'touch set', teardown: 'touch torn' },
    { 's.yaml': 'faults: [{ fault: pause-broker, at: { publish: 10 }, for: 1h }]' },
  );
  const { child, output, ended } = startCli(['run', 's.yaml'], { cwd: dirname(app), env: { TMPDIR } });
  await expect.poll(() => output.stderr + processesWith(TMPDIR).join(), PATIENTLY).toMatch(moment);
  child.kill(signal);
  expect((await ended).code).toBe(exitCode);
  // After any signal but SIGKILL, relcheck ends only when all is gone.
  const leftovers = () => [...processesWith(TMPDIR), ...readdirSync(TMPDIR)];
  await expect.poll(leftovers, signal === 'SIGKILL' ? PATIENTLY : { timeout: 1 }).toEqual([]);
  expect(existsSync(join(dirname(app), 'torn'))).toBe(existsSync(join(dirname(app), 'set')));
});
