import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, folderWith } from '../support/cli.js';

test("with no conda, Debian's packages are unpacked into the cache and boot from there", async () => {
  const [PATH, RELCHECK_CACHE] = [folderWith(), folderWith()];
  for (const name of readdirSync('/usr/bin').filter((program) => !/conda|mamba|^erl|rabbit/.test(program)))
    symlinkSync(join('/usr/bin', name), join(PATH, name));
  const { code, json, stderr } = await cli(['chaos', 'kill-broker', '--json', '--rabbitmq', '3.10.8'], {
    env: { PATH, RELCHECK_CACHE },
  });
  expect([code, stderr]).toEqual([0, expect.stringContaining('Fetching rabbitmq-server 3.10.8 from debian')]);
  expect(json.runs[0]).toMatchObject({ broker: { version: '3.10.8' }, counts: { applied: 1000 } });
});
