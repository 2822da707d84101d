import { constants } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import { Errors, run, settings } from '@oclif/core';
import { EXIT, messageOf, RelcheckError } from '../model/errors.js';
import { jsonText, printable, redact } from '../model/text.js';
import { dismissWarden, isDismissed } from '../system/warden.js';
import { dropStaleManifest } from './manifest.js';

/** Runs one command, and gives every kind of ending its own exit code. */
export async function main(argv: string[], root: string): Promise<void> {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(name, () => leave(128 + constants.signals[name]));
  // The API's caller has gone.
  process.on('disconnect', () => leave(128 + constants.signals.SIGHUP));
  if (process.connected === false) return leave(128 + constants.signals.SIGHUP);
  // Node's own code for a crash is 1, which here means a proven fail.
  process.on('uncaughtException', (error) => {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE' && !isDismissed()) void leave(complain(error, argv));
  });
  settings.enableAutoTranspile = false;
  try {
    dropStaleManifest();
    await run(argv, root);
  } catch (error) {
    if (!isDismissed()) process.exitCode = complain(error, argv);
  }
  await leave(Number(process.exitCode ?? 0));
}

async function leave(code: number): Promise<void> {
  if (isDismissed()) return;
  await dismissWarden();
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write('', resolve));
  process.exit(code);
}

function complain(error: unknown, argv: string[]): number {
  if (error instanceof Errors.ExitError) return error.oclif.exit ?? 0;
  const { code, message, exitCode } = describe(error);
  const safe = code === 'bad-usage' ? withoutLogins(redact(message), argv) : redact(message);
  if (argv.includes('--json')) process.stdout.write(`${jsonText({ error: { code, message: safe } })}\n`);
  process.stderr.write(`Error: ${safe.split('\n').map(printable).join('\n')}\n`);
  return exitCode;
}

/** An argument that is quoted back may be a URL too mangled for `redact` to know it. */
function withoutLogins(message: string, argv: string[]): string {
  const logins = argv.flatMap((word) => /[^=/]*:.*@/s.exec(word) ?? []);
  return logins.reduce((text, login) => text.replaceAll(login, '***@'), message);
}

function describe(error: unknown): { code: string; message: string; exitCode: number } {
  if (error instanceof RelcheckError) return error;
  if (error instanceof Errors.CLIError) {
    return { code: 'bad-usage', message: stripVTControlCharacters(error.message), exitCode: EXIT.usage };
  }
  // What a flag's own parser throws, oclif passes on with only its message changed.
  const [, flag, cause] = /^Parsing (--\S+) \n\t(.*)\nSee more help/s.exec(messageOf(error)) ?? [];
  if (flag) return { code: 'bad-usage', message: `${flag}: ${cause}`, exitCode: EXIT.usage };
  if (['ENOSPC', 'SQLITE_FULL'].includes((error as NodeJS.ErrnoException).code ?? '')) {
    const message = `A disk is full (${messageOf(error)}). Runs are kept in --out, and a sandbox's data in TMPDIR.`;
    return { code: 'disk-full', message, exitCode: EXIT.cannotRun };
  }
  const fromSystem = error instanceof Error && ('syscall' in error || error.name === 'SqliteError');
  const message = fromSystem || !(error instanceof Error) ? messageOf(error) : (error.stack ?? error.message);
  return { code: fromSystem ? 'system' : 'internal', message, exitCode: EXIT.cannotRun };
}
