import { formatDuration } from '../model/duration.js';
import { messageOf } from '../model/errors.js';
import type { LedgerKind as Place, Listing } from '../model/history.js';
import type { IdTable } from '../model/id-table.js';
import { redact } from '../model/text.js';
import { withCleanup } from '../system/cleanup.js';
import { expand, forShell } from '../system/variables.js';
import { within } from '../system/wait.js';
import { command } from './command.js';
import { file } from './file.js';
import { type LedgerKind, type LedgerSpec, READ_TIMEOUT_MS, type Surroundings } from './ledger.js';
import { mysql } from './mysql.js';
import { postgres } from './postgres.js';
import { Rows } from './rows.js';
import { sqlite } from './sqlite.js';

const KINDS: LedgerKind[] = [file, command, sqlite, postgres, mysql];

/** One ledger of an app. `name` is its service, or empty. */
export interface Ledger extends LedgerSpec {
  place: Place;
  name: string;
}

/** An id only moves forward, from pending to applied, so in this order none can slip between two reads. */
export const READING_ORDER: Place[] = ['pending', 'parked', 'applied', 'accepted'];

/** A ledger that cannot be read comes back with its `error`, and is never taken for empty. */
export async function readLedger(
  ledger: Ledger,
  ids: IdTable,
  { cwd, env }: Omit<Surroundings, 'cleanup'>,
  timeoutMs: number = READ_TIMEOUT_MS,
): Promise<Listing> {
  const { place, name } = ledger;
  const rows = new Rows(ids);
  try {
    const spec: LedgerSpec = {
      file: ledger.file && expand(ledger.file, env),
      command: ledger.command && forShell(ledger.command, env),
      url: ledger.url && expand(ledger.url, env),
      sql: ledger.sql && expand(ledger.sql, env),
    };
    const kind = KINDS.find((candidate) => candidate.takes(spec));
    if (!kind) throw new Error('its url must start with sqlite:, postgres://, mysql:// or mariadb://');
    // A server that has gone silent keeps no time limit of its own, nor does a command's child that holds its output.
    await withCleanup(async (cleanup) => {
      const whole = kind.read(spec, rows, { cwd, env, cleanup }).then(() => true);
      if (!(await within(timeoutMs, whole))) throw new Error(`its list did not end in ${formatDuration(timeoutMs)}`);
    });
    return { place, name, ids: rows.all, ...(rows.leftOut > 0 && { leftOut: rows.leftOut }) };
  } catch (error) {
    return { place, name, ids: new Uint32Array(), error: redact(causeOf(error)) };
  }
}

function causeOf(error: unknown): string {
  const isOfUrl = error instanceof URIError || (error as NodeJS.ErrnoException).code === 'ERR_INVALID_URL';
  return messageOf(error) + (isOfUrl ? '; check the port, and percent-encode / # ? @ % in a password' : '');
}
