import { createWriteStream } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { idsWith } from '../check/classify.js';
import { ledgerName } from '../check/mismatch.js';
import { UsageError } from '../model/errors.js';
import { printable } from '../model/text.js';
import { expand } from '../system/variables.js';
import { type Reconciliation, SUSPECT } from './reconcile.js';
import type { Subject } from './subject.js';

const CHUNK_LENGTH = 1 << 16;

export function refuseToOverwrite(path: string, { app, shell }: Subject): void {
  const ledger = app.ledgers.find(({ file }) => file && resolve(shell.cwd, expand(file, shell.env)) === resolve(path));
  if (ledger) throw new UsageError('bad-flag', `--ids-out ${path} is the ${ledgerName(ledger)}. Name another file.`);
}

/** A line for each offending id: its class, the id and, where services have names, the service, with tabs between. */
export function writeIds(path: string, { classes, ids }: Reconciliation): Promise<void> {
  function* lines(): Iterable<string> {
    for (const outcome of SUSPECT)
      for (const service of classes.services)
        for (const id of idsWith({ services: [service] }, outcome))
          yield `${outcome}\t${printable(ids.text(id))}${service.name && `\t${service.name}`}`;
  }
  return pipeline(chunksOf(lines()), createWriteStream(path));
}

/** A write for each of millions of lines would take longer than finding them did. */
export function* chunksOf(lines: Iterable<string>): Iterable<string> {
  let chunk = '';
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk !== '') yield chunk;
}
