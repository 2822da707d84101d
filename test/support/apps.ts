import { join } from 'node:path';
import { stringify } from 'yaml';
import { packagePath } from '../../src/system/package-path.js';
import { folderWith } from './cli.js';

const fixture = (name: string) => `'${process.execPath}' '${packagePath(`test/fixtures/${name}.mjs`)}'`;

export const consumer = (env = {}, more = {}) => ({ run: fixture('consumer'), env, ...more });
export const producer = (env = {}, more = {}) => ({ run: fixture('producer'), env, load: true, ...more });
export const stage = (env = {}) => ({ run: fixture('stage'), env });
export const ledger = (name: string) => ({ file: `\${RELCHECK_DIR}/${name}` });

/** Writes an app file for the plain producer and consumer, with these keys changed, and gives its path. */
export function appFile(changes: object = {}, files = {}) {
  const app = {
    messages: 50,
    processes: { points: consumer(), shop: producer() },
    ledgers: { accepted: ledger('accepted'), applied: ledger('applied') },
    settle: '3s',
    ...changes,
  };
  return join(folderWith({ 'relcheck.yaml': stringify(app), ...files }), 'relcheck.yaml');
}
