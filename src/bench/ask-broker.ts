import { type Connection, withConnection } from '../amqp/connection.js';
import type { Workspace } from '../broker/broker.js';
import { CannotRunError, messageOf, RelcheckError } from '../model/errors.js';

/** On a connection that never publishes, which an alarm cannot block. */
export async function askBroker<T>(
  { endpoints }: Workspace,
  deed: string,
  work: (connection: Connection) => Promise<T>,
  timeoutMs?: number,
): Promise<T> {
  try {
    return await withConnection(endpoints, work, timeoutMs);
  } catch (error) {
    if (error instanceof RelcheckError) throw error;
    throw new CannotRunError('broker-refused', `Could not ${deed}: ${messageOf(error)}`);
  }
}

export function blockedMessage(reason: string): string {
  return `The broker has blocked publishers (${reason}). Try again when its alarm clears.`;
}
