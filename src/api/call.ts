import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { CannotRunError, EXIT, UsageError } from '../model/errors.js';
import { describeExit } from '../system/group.js';
import { packagePath } from '../system/package-path.js';

interface Options {
  cwd?: string;
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
  url?: unknown[];
  [flag: string]: unknown;
}

const flagOf = (option: string): string => `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

/**
 * Runs a command in a process of its own, and gives what it prints with --json. So a crash cannot end the caller, and
 * the caller's fake timers, mocks and CPU use cannot change a verdict.
 */
export async function call<Result>(command: string[], args: string[], options: Options): Promise<Result> {
  const { cwd, signal, onProgress, url, ...flags } = options;
  signal?.throwIfAborted();
  if (cwd !== undefined && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError('bad-option', `options.cwd: ${cwd} is not a folder`);
  const words = [...command, '--json', ...Object.entries(flags).flatMap(wordsOf), '--', ...args];
  const child = spawn(process.execPath, [packagePath('bin/run.js'), ...words], {
    cwd,
    // Any user can read a process's arguments, and a URL holds a password.
    env: url ? { ...process.env, RELCHECK_URL: url.join(' ') } : process.env,
    // The channel closes when the caller ends, however that happens, and the command then stops.
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const stops: unknown[] = [];
  const stop = (reason: unknown): void => void (stops.push(reason), child.kill('SIGTERM'));
  const abort = (): void => stop(signal!.reason);
  signal?.addEventListener('abort', abort);
  let lastLine = '';
  createInterface({ input: child.stderr! }).on('line', (line) => {
    try {
      onProgress?.(line);
    } catch (error) {
      stop(error);
    }
    lastLine = line;
  });
  const [output, [code, bySignal]] = await Promise.all([text(child.stdout!), once(child, 'close')]).finally(() =>
    signal?.removeEventListener('abort', abort),
  );
  if (stops.length > 0) throw stops[0];
  if (!Object.values(EXIT).includes(code) || !output.endsWith('}\n'))
    throw new CannotRunError('interrupted', `relcheck ${describeExit({ code, signal: bySignal })}. ${lastLine}`.trim());
  const printed = JSON.parse(output.trimEnd().split('\n').at(-1)!);
  if (!printed.error) return printed;
  const Failure = code === EXIT.usage ? UsageError : CannotRunError;
  throw new Failure(printed.error.code, inOptionNames(printed.error.message, Object.keys(options)));
}

function wordsOf([option, value]: [string, unknown]): string[] {
  if (value === undefined || value === false) return [];
  return value === true ? [flagOf(option)] : [value].flat().map((item) => `${flagOf(option)}=${item}`);
}

function inOptionNames(message: string, options: string[]): string {
  return message.replace(/(?<!\S)--[\w-]+/g, (flag) => {
    const option = options.find((name) => flagOf(name) === flag);
    return option ? `options.${option}` : flag;
  });
}
