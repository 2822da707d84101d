import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Cleanup } from '../../src/system/cleanup.js';
import { packagePath } from '../../src/system/package-path.js';
import { makeStranger } from '../support/stranger.js';

const cleanup = new Cleanup();
let stranger: Awaited<ReturnType<typeof makeStranger>>;
beforeAll(async () => {
  stranger = await makeStranger(cleanup);
});
afterAll(() => cleanup.close());

const NO_COMPILER = { CC: 'false', CXX: 'false', MAKE: 'false' };

describe.each([
  { from: 'tarball', node: '24', where: '--global', sqlite: '13', variables: NO_COMPILER },
  { from: 'tarball', node: '20', where: '--save-dev', sqlite: '12', variables: {} },
  { from: 'gitUrl', node: '24', where: '--save-dev', sqlite: '13', variables: {} },
  { from: 'gitUrl', node: '20', where: '--save-dev', sqlite: '12', variables: {} },
] as const)('from the $from, on Node $node', ({ from, node, where, sqlite, variables }) => {
  const run = (...args: [string, Record<string, string>?]) => stranger.shell(`${from} ${node} é`, node).run(...args);
  beforeAll(async () => {
    await run(`npm install ${where} ${stranger[from]}`, variables);
  });

  test(`an ordinary user has it, with better-sqlite3 ${sqlite} and the list of its commands`, async () => {
    expect(await run('id -u')).not.toBe('0');
    expect(await run('relcheck --version')).toContain(`node-v${node}.`);
    const inPackage = 'cd "$(dirname "$(readlink -f "$(command -v relcheck)")")/.."';
    const found = await run(`${inPackage}; node -p 'require("better-sqlite3/package.json").version'; ls`);
    expect(found).toMatch(new RegExp(`^${sqlite}\\.[^]*oclif.manifest.json`));
  });

  test('chaos kill-broker passes', async () => {
    const { verdict, runs } = JSON.parse(
      await run('relcheck chaos kill-broker --json --html page.html --junit run.xml'),
    );
    expect([verdict, runs[0].counts.applied, runs[0].faults[0].fired]).toEqual(['pass', runs[0].accepted, 1]);
  });

  test('bench confirms measures each mode', async () => {
    const { results } = JSON.parse(await run('relcheck bench confirms --duration 200ms --warmup 0s --json'));
    const measured = results.filter(({ perSecond }: any) => perSecond > 0);
    expect(measured.map(({ mode }: any) => mode)).toEqual(['single', 'batch', 'async']);
  });

  if (from !== 'tarball' || node !== '24') return;

  test('bash completes commands and flags', async () => {
    const completing = (line: string) =>
      run(`
        eval "$(relcheck autocomplete script bash)"
        COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
        _relcheck_autocomplete || true
        echo "\${COMPREPLY[@]}"`);
    await run('relcheck autocomplete bash');
    expect(await completing('relcheck bench conf')).toBe('confirms');
    expect(await completing('relcheck report --mark')).toBe('--markdown');
  });

  test("the manual's vitest suite type-checks and passes, as written", async () => {
    const { devDependencies } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
    const tools = ['vitest', 'typescript', '@types/node'].map((name) => `${name}@${devDependencies[name]}`);
    const [, EXAMPLE] = /```ts\n([^]*?)```/.exec(readFileSync(packagePath('docs/install.md'), 'utf8'))!;
    const project = stranger.shell('suite', node);
    await project.run(`npm install --save-dev ${stranger.tarball} ${tools.join(' ')}`, NO_COMPILER);
    await project.run('echo "$EXAMPLE" >loss.test.ts; echo "$MISTAKES" >mistakes.ts', { EXAMPLE: EXAMPLE!, MISTAKES });
    await project.run('tsc --noEmit --strict --skipLibCheck --module nodenext --target es2023 *.ts');
    const outcome = JSON.parse(await project.run('vitest run --reporter json'));
    expect(outcome).toMatchObject({ success: true, numPassedTests: 2 });
  });
});

/** These compile only if the types are there, and are not `any`. */
const MISTAKES = `
import { benchConfirms, runDrill } from 'relcheck';
// @ts-expect-error
await runDrill('nacks', { flaw: 'no-such-flaw' });
// @ts-expect-error
await benchConfirms({ duration: 1000 });
// @ts-expect-error
(await runDrill('nacks')).runs[0].counts.mislaid;
`;
