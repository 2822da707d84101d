import type { SpawnOptions } from 'node:child_process';
import { CannotRunError } from '../model/errors.js';
import { redact } from '../model/text.js';
import type { Cleanup } from './cleanup.js';
import { describeExit, Group } from './group.js';
import { within } from './wait.js';

/** Waits for a program to end, and throws its last lines if it fails. `what` names it for the reader. */
export async function succeeded(group: Group, what: string, timeoutMs = 600_000): Promise<void> {
  const exit = await within(timeoutMs, group.exited);
  if (exit?.code === 0) return;
  await group.kill();
  await within(200, group.closed);
  const ending = exit ? describeExit(exit) : `did not end in ${timeoutMs / 1000}s`;
  throw new CannotRunError('command-failed', redact([`${what} ${ending}`, ...group.lastLines(15)].join('\n  ')));
}

/** Runs a program to its end, and gives its output. */
export async function runProgram(
  cleanup: Cleanup,
  file: string,
  args: string[],
  options?: SpawnOptions,
): Promise<string> {
  const group = new Group(cleanup, file, args, options);
  const output: Buffer[] = [];
  group.child.stdout!.on('data', (chunk: Buffer) => output.push(chunk));
  await succeeded(group, [file, ...args.slice(0, 1)].join(' '));
  await group.kill();
  await group.closed;
  return Buffer.concat(output).toString();
}
