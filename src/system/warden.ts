import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { CannotRunError } from '../model/errors.js';
import { packagePath } from './package-path.js';
import type { Trace } from './traces.js';

let warden: ChildProcess | undefined;
let dismissed = false;

/** Puts a trace on the warden's list, replaces it, or with no trace takes it off. */
export function tellWarden(key: number, trace?: Trace): void {
  if (dismissed) {
    if (trace) throw new CannotRunError('interrupted', 'relcheck is shutting down');
    return;
  }
  warden ??= startWarden();
  warden.stdin!.write(`${JSON.stringify({ key, trace })}\n`);
}

/** Has the warden erase everything now. Nothing can be started afterwards. */
export async function dismissWarden(): Promise<void> {
  dismissed = true;
  if (!warden || warden.exitCode !== null || warden.signalCode !== null) return;
  warden.ref();
  warden.stdin!.end();
  await once(warden, 'exit');
}

export function isDismissed(): boolean {
  return dismissed;
}

function startWarden(): ChildProcess {
  const child = spawn(process.execPath, [packagePath('dist/src/system/warden-main.js')], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: process.env.PATH, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS },
  });
  child.unref();
  (child.stdin as Socket).unref().on('error', () => {});
  return child;
}
