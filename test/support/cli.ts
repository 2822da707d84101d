import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../src/system/package-path.js';

/** A folder with these files in it, removed when the test ends. */
export function folderWith(files: Record<string, string | Buffer> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'relcheck-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Starts the built CLI, as a user would. */
export function startCli(args: string[], { cwd = folderWith(), env = {}, through = [] as string[] } = {}) {
  const [program, ...words] = [...through, process.execPath, packagePath('bin/run.js'), ...args];
  const child = spawn(program!, words, {
    cwd,
    env: { ...process.env, RELCHECK_URL: '', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const ended = new Promise<{ code: number | null; stdout: string; stderr: string; cwd: string; json: any }>(
    (resolve) =>
      child.on('close', (code) =>
        resolve({
          code,
          ...output,
          cwd,
          json: args.includes('--json') && output.stdout ? JSON.parse(output.stdout) : undefined,
        }),
      ),
  );
  return { child, output, ended };
}

export function cli(...args: Parameters<typeof startCli>) {
  return startCli(...args).ended;
}
