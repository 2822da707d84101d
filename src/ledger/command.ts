import { Group } from '../system/group.js';
import { succeeded } from '../system/run-program.js';
import type { LedgerKind } from './ledger.js';

export const command: LedgerKind = {
  takes: (spec) => spec.command !== undefined,
  async read(spec, rows, { cwd, env, cleanup }) {
    const group = new Group(cleanup, '/bin/sh', ['-c', spec.command!], { cwd, env, stdoutIsData: true });
    await Promise.all([rows.addLines(group.child.stdout!), succeeded(group, 'the command')]);
  },
};
