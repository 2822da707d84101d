import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appFile, ledger } from '../support/apps.js';
import { cli, folderWith } from '../support/cli.js';

test('chaos all passes on the built-in pipeline, with no finding, on one warm broker', async () => {
  const { drills } = (await cli(['chaos', 'list', '--json'])).json;
  const { code, json, stderr } = await cli(['chaos', 'all', '--json']);
  // Only root can cut a disk's power, which test/full does.
  const runs = json.runs.filter(({ scenario }: any) => scenario !== 'power-loss');
  expect(runs.filter(({ verdict, findings }: any) => verdict !== 'pass' || findings.length > 0)).toEqual([]);
  expect(json.runs.map(({ scenario }: any) => scenario).toSorted()).toEqual(
    drills.filter(({ cluster }: any) => !cluster).map(({ name }: any) => name),
  );
  expect(runs.filter(({ faults }: any) => !faults.some(({ recoveryMs }: any) => recoveryMs >= 0))).toEqual([]);
  expect(stderr.split('power-loss')[0]!.match(/Starting RabbitMQ/g)!.length).toBeLessThanOrEqual(2);
  expect([code, json.verdict]).toEqual([0, 'pass']);
}, 600_000);

test('a fail exits 1, in JSON and JUnit, and explain tells the story of an id', async () => {
  const cwd = folderWith();
  const { code, json } = await cli(
    [
      'chaos',
      'unroutable',
      '--flaw',
      'ignore-returns',
      '--messages',
      '100',
      '--seed',
      '7',
      '--settle',
      '2s',
      '--json',
      '--junit',
      'out/junit.xml',
    ],
    { cwd },
  );
  expect(code).toBe(1);
  expect(json).toMatchObject({
    schemaVersion: 1,
    verdict: 'fail',
    runs: [
      {
        scenario: 'unroutable',
        seed: 7,
        accepted: 100,
        reasons: ['3 lost'],
        counts: { applied: 97, lost: 3 },
        faults: [{ fault: 'unroutable', fired: 1, hit: 3 }],
        replay: 'relcheck chaos unroutable --flaw ignore-returns --messages 100 --settle 2s --seed 7',
      },
    ],
  });
  // The 30th, 31st and 32nd orders that stand: the 20th attempt was rolled back.
  expect(json.runs[0].ids.lost.map((id: string) => id.split('-')[2])).toEqual(['31', '32', '33']);
  expect(readFileSync(join(cwd, 'out/junit.xml'), 'utf8')).toMatch(
    /<testcase name="unroutable".*\s*<failure message="3 lost">/,
  );
  expect(readFileSync(join(cwd, '.relcheck/.gitignore'), 'utf8')).toBe('*\n');

  const story = await cli(['explain', json.runs[0].ids.lost[0]], { cwd });
  expect(story.stdout).toMatch(
    /: lost\n.*shop → broker +publish.*\n.*unroutable.*\n.*return, as unroutable\n.*confirm\n.*accepted, never applied/,
  );
  expect(await cli(['explain', 'nobody'], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"nobody" is not in the 1 run'),
  });
});

test('run takes a folder, exits 3 if a fault never fires, and works on 3.10.8 in a path with spaces', async () => {
  const files = {
    'dr ills é/a.yaml': 'faults: [{ fault: kill-broker }]',
    'dr ills é/b.yml': 'faults: [{ fault: cut, at: 1h }]',
    'tmp é/.keep': '',
  };
  const cwd = folderWith(files);
  const { code, stdout } = await cli(['run', 'dr ills é', '--rabbitmq', '3.10.8', '--out', 'ru ns é'], {
    cwd,
    env: { TMPDIR: join(cwd, 'tmp é') },
  });
  expect(stdout).toMatch(
    /cut never fired[^]*RabbitMQ 3\.10\.8[^]*│ a +│ ✓ pass[^]*│ b +│ \? inconclusive[^]*INCONCLUSIVE {2}2 runs/,
  );
  expect(code).toBe(3);
});

test('a mistyped ledger ends a list of drills after two of them', async () => {
  const app = appFile({ ledgers: { accepted: ledger('accepted'), applied: ledger('aplied') }, settle: '500ms' });
  const { code, json } = await cli(['chaos', 'nacks', 'unroutable', 'lost-acks', 'outage', '--app', app, '--json']);
  expect([code, json.runs.length, json.reasons]).toEqual([3, 2, [expect.stringMatching(/2 runs to go.*ledgers/)]]);
});

test('two runs at once do not collide, and AMQP_URL is never taken for the broker', async () => {
  const cwd = folderWith();
  const env = { AMQP_URL: 'not even a URL' };
  const results = await Promise.all([1, 2].map(() => cli(['chaos', 'kill-broker', '--json'], { cwd, env })));
  expect(results.map(({ code, json }) => [code, json.runs[0].counts.applied])).toEqual([
    [0, 1000],
    [0, 1000],
  ]);
});
