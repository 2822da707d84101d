import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import Confirms from '../../commands/bench/confirms.js';
import Chaos from '../../commands/chaos/index.js';
import Verify from '../../commands/verify.js';
import { confirmsOptions, drillOptions, verifyOptions } from '../../src/api/options.js';
import { benchConfirms, CannotRunError, runDrill, UsageError, verify } from '../../src/index.js';
import { packagePath } from '../../src/system/package-path.js';
import { useBroker } from '../support/broker.js';
import { folderWith } from '../support/cli.js';

test.each([
  ['runDrill', drillOptions, Chaos],
  ['verify', verifyOptions, Verify],
  ['benchConfirms', confirmsOptions, Confirms],
])("%s has an option for each of its command's flags", (_, options, { flags }) => {
  const camel = Object.keys(flags).map((flag) => flag.replace(/-(.)/g, (__, letter) => letter.toUpperCase()));
  expect([...Object.keys(options), 'json'].toSorted()).toEqual([...camel, 'cwd', 'signal', 'onProgress'].toSorted());
});

test.each<[() => Promise<unknown>, string]>([
  [() => runDrill('nacks', { mesages: 5 } as any), 'options.mesages: unknown key "mesages". Did you mean "messages"?'],
  [() => runDrill('nacks', { messages: '5' as any }), 'options.messages: expected a number, not "5"'],
  [() => runDrill('nacks', { messages: 0 }), 'options.messages'],
  [() => runDrill('nacks', { settle: 5 as any }), 'options.settle: expected a duration such as'],
  [() => runDrill('nacks', { settle: '5' as any }), 'options.settle: Expected a duration with a unit'],
  [() => runDrill('nacks', { flaw: 'no-dedupe' as any }), 'Did you mean "no-dedup"?'],
  [() => runDrill('nacks', { cwd: '/no/such/folder' }), 'options.cwd: /no/such/folder is not a folder'],
  [() => runDrill('nacks', null as any), 'options: expected a mapping'],
  [() => runDrill('kill-brokr'), 'Did you mean "kill-broker"?'],
  [() => runDrill('--help'), 'unknown drill "--help"'],
  [() => runDrill([]), 'drills: must not be empty'],
  [() => runDrill(['nacks', 'mine.yaml']), 'and not both'],
  [() => runDrill('missing.yaml'), 'missing.yaml'],
  [() => verify({ app: 'missing.yaml' }), 'missing.yaml'],
  [() => benchConfirms({ batchSize: [10, 0] }), 'options.batchSize must be a whole number from 1'],
])('bad input is a UsageError (%#)', async (call, message) => {
  const error = await call().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringContaining(message) });
});

describe('on a real broker', () => {
  const shared = useBroker();
  const site = async () => ({ cwd: folderWith(), url: (await shared.vhost()).url });

  /** A script of the user's, in a process of its own. */
  function caller(script: string, options: object) {
    const api = pathToFileURL(packagePath('dist/src/index.js'));
    const source = `import { runDrill } from '${api}'; const options = ${JSON.stringify(options)}; ${script}`;
    const child = spawn(process.execPath, ['--input-type=module', '--eval', source]);
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  }

  /** An app that never gets going. The process's pid is in the file `pid`. */
  async function stuckApp() {
    const app = `
      processes: { stuck: { run: 'echo $$ >draft; mv draft pid; exec sleep 600', load: true } }
      ledgers: { accepted: { command: 'true' }, applied: { command: 'true' } }
      settle: 10m`;
    const cwd = folderWith({ 'relcheck.yaml': app });
    const started = async () => {
      await vi.waitUntil(() => existsSync(join(cwd, 'pid')), { timeout: 120_000 });
      return Number(readFileSync(join(cwd, 'pid'), 'utf8'));
    };
    return { options: { ...(await site()), cwd }, started };
  }
  const isRunning = (pid: number) => {
    try {
      return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
    } catch {
      return false;
    }
  };

  test('a fail resolves, and the caller ends by itself with its own code and no output of ours', async () => {
    const child = caller(
      `const { verdict } = await runDrill('lost-acks', options);
       console.log(verdict, ['SIGINT', 'SIGTERM', 'uncaughtException'].map((name) => process.listenerCount(name)).join());`,
      { ...(await site()), flaw: 'no-dedup', messages: 200 },
    );
    const ending = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    expect(ending).toEqual(['fail 0,0,0\n', '', [0, null]]);
  });

  test('a scenario file runs under fake timers, and tells its progress', async () => {
    const cwd = folderWith({ 'cut.yaml': 'messages: 100\nfaults: [{ fault: cut, at: { publish: 50% } }]' });
    const { url } = await site();
    const lines: string[] = [];
    vi.useFakeTimers();
    const report = await runDrill('cut.yaml', { cwd, url, onProgress: (line) => lines.push(line) }).finally(
      vi.useRealTimers,
    );
    expect(report).toMatchObject({ verdict: 'pass', runs: [{ scenario: 'cut', accepted: 100 }] });
    expect(lines.join('\n')).toContain('cut: running');
  });

  test('a broker that refuses the login is a CannotRunError, without the password', async () => {
    const { url, cwd } = await site();
    const error = await benchConfirms({ cwd, url: url.replace(/:[^:]*@/, ':hunter2@') }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(CannotRunError);
    expect(error.message).not.toContain('hunter2');
  });

  test('an abort rejects once the app has gone', async () => {
    const { options, started } = await stuckApp();
    const controller = new AbortController();
    const outcome = runDrill('nacks', { ...options, signal: controller.signal }).catch((reason) => reason);
    const pid = await started();
    controller.abort('enough');
    expect([await outcome, isRunning(pid)]).toEqual(['enough', false]);
  });

  test('the app goes when the caller is killed', async () => {
    const { options, started } = await stuckApp();
    const child = caller(`await runDrill('nacks', options);`, options);
    const pid = await started();
    child.kill('SIGKILL');
    await expect.poll(() => isRunning(pid), { timeout: 60_000 }).toBe(false);
  });
});
