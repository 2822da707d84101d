import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../model/errors.js';
import { Connection } from './connection.js';
import type { Endpoint } from './endpoint.js';

export interface StayOptions {
  heartbeat: number;
  stop: AbortSignal;
  onTrouble(cause: string): void;
}

const FIRST_DELAY_MS = 20;
const LONGEST_DELAY_MS = 250;

/** Runs `session` on one new connection after another, each time it ends or its connection does, until `stop`. */
export async function stayConnected(
  endpoint: Endpoint,
  { heartbeat, stop, onTrouble }: StayOptions,
  session: (connection: Connection) => Promise<void>,
): Promise<void> {
  for (let delay = FIRST_DELAY_MS; !stop.aborted; delay = Math.min(delay * 2, LONGEST_DELAY_MS)) {
    let connection: Connection | undefined;
    try {
      connection = await Connection.open(endpoint, { heartbeat, timeoutMs: 5000 });
      await session(connection);
      delay = FIRST_DELAY_MS;
    } catch (error) {
      onTrouble(messageOf(error));
    }
    await connection?.close();
    if (!stop.aborted) await sleep(delay);
  }
}
