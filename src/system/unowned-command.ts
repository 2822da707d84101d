import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { CannotRunError } from '../model/errors.js';
import { redact } from '../model/text.js';
import { within } from './wait.js';

export interface ShellCommand {
  /** Names it in an error. */
  what: string;
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Runs a user's command that puts something of theirs right, such as their broker. What it starts is left running. */
export async function runUnowned({ what, command, cwd, env }: ShellCommand): Promise<void> {
  const child = spawn(command, {
    shell: true,
    cwd,
    env,
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: 180_000,
  });
  let errors = '';
  (child.stderr as Socket).unref().on('data', (chunk: Buffer) => (errors = (errors + chunk).slice(-2000)));
  const closed = new Promise((resolve) => child.once('close', resolve));
  const [code, signal] = await once(child, 'exit');
  if (code === 0) return;
  await within(100, closed);
  throw new CannotRunError(
    'command-failed',
    redact(`${what} ended with ${signal ?? `code ${code}`}\n  ${errors}`.trim()),
  );
}
