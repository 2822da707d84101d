import { expect, test } from 'vitest';
import { cli } from '../support/cli.js';

test('measures a sandbox cluster, with a publisher on each node', async () => {
  const flags = '--rabbitmq 4.2 --nodes 3 -x 3 --mode async,none --queue-type quorum,classic -C 500 --warmup 0s --json';
  const { code, json } = await cli(['bench', 'confirms', ...flags.split(' ')]);
  expect(json).toMatchObject({ broker: { nodes: 3 }, results: Array(4).fill({ messages: 500, missing: 0 }) });
  expect(code).toBe(0);
});
