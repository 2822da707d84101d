import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/system/package-path.js';
import { cli } from '../support/cli.js';

// A run that a release stored opens in every later one. So never write this fixture again: a new format gets its own.
// It is from `relcheck chaos lost-acks --flaw no-dedup --messages 20 --seed 7 --shard 1/1`.
const FIXTURE = packagePath('test/fixtures/format-1');

test('report opens a run and a shard of format 1', async () => {
  const { code, json, cwd } = await cli(['report', FIXTURE, '--json', '--html', 'page.html']);
  expect([code, json.reasons]).toEqual([1, undefined]);
  expect(json.runs).toMatchObject([
    {
      scenario: 'lost-acks',
      seed: 7,
      broker: { version: '4.2.5', nodes: 1 },
      accepted: 20,
      counts: { applied: 3, parked: 0, duplicated: 17, stalled: 0, lost: 0, unexpected: 0 },
      faults: [
        { fault: 'lose-ack', fired: 1, hit: 17 },
        { fault: 'lose-confirm', fired: 1, hit: 12 },
        { fault: 'lose-ack', fired: 1, hit: 17 },
      ],
      findings: [{ code: 'no-dedup', process: 'points' }],
    },
  ]);
  expect(readFileSync(join(cwd, 'page.html'), 'utf8')).toContain('Inconsistency window');
});

test('explain opens a run of format 1', async () => {
  const { code, json } = await cli(['explain', 'o-fynbmq-4', '--run', FIXTURE, '--json']);
  expect([code, json.classes]).toEqual([0, [{ service: '', class: 'duplicated' }]]);
  expect(json.steps.slice(0, 5)).toMatchObject([
    { atMs: 1826.5, from: 'shop', to: 'broker', text: expect.stringContaining('publish') },
    { atMs: 1844.5, from: 'broker', to: 'points', text: expect.stringContaining('deliver') },
    { atMs: 1849.9, from: 'broker', to: 'shop', text: 'confirm' },
    { atMs: 1868.5, from: 'points', to: 'broker', text: 'ack' },
    { atMs: 1869.2, from: 'fault' },
  ]);
});
