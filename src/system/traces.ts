import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { Endpoint } from '../amqp/endpoint.js';
import { killAll } from './processes.js';
import { runUnowned, type ShellCommand } from './unowned-command.js';

/** Something that would outlive relcheck. It is plain data, so that the warden can erase it after a SIGKILL. */
export type Trace =
  | { kind: 'processes'; mark: string; group?: number }
  | { kind: 'folder'; path: string }
  | { kind: 'mount'; path: string }
  | ({ kind: 'command' } & ShellCommand)
  | { kind: 'amqp'; endpoints: Endpoint[]; queues: string[]; exchanges: string[] };

const run = promisify(execFile);

export async function erase(trace: Trace): Promise<void> {
  switch (trace.kind) {
    case 'processes':
      return killAll(trace.mark, trace.group);
    case 'folder':
      return rm(trace.path, { recursive: true, force: true, maxRetries: 3 });
    case 'mount':
      // It fails only where nothing is mounted. The loop device goes with the mount.
      return run('umount', ['--lazy', trace.path]).then(ignore, ignore);
    case 'command':
      return runUnowned(trace);
    case 'amqp': {
      const { deleteObjects } = await import('../amqp/delete-objects.js');
      return deleteObjects(trace.endpoints, trace.queues, trace.exchanges);
    }
  }
}

function ignore(): void {}
