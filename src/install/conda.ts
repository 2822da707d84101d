import which from 'which';
import { withCleanup } from '../system/cleanup.js';
import { runProgram } from '../system/run-program.js';
import type { Source } from './source.js';

export const conda: Source = {
  name: 'conda-forge',
  tool: () =>
    ['micromamba', 'mamba', 'conda'].map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? undefined,
  async install({ name, version, preferred }, prefix) {
    const spec = [name, version ?? preferred].filter(Boolean).join('=');
    const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', spec];
    await withCleanup((cleanup) => runProgram(cleanup, this.tool()!, args));
  },
};
