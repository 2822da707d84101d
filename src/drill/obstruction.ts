import { statfsSync } from 'node:fs';
import { type Connection, withConnection } from '../amqp/connection.js';
import type { Stage } from '../faults/fault.js';
import { messageOf } from '../model/errors.js';
import { PRIVATE_PREFIX } from '../model/topology.js';
import { until } from '../system/wait.js';

const LEAST_FREE_BYTES = 2 ** 20;
const ANSWER_MS = 2000;

/** What, with every fault healed, would keep even a correct app from making progress. `dir` is the run's folder. */
export async function obstruction({ liveEndpoints, broker }: Stage, dir: string): Promise<string | undefined> {
  const { bavail, bsize } = statfsSync(dir);
  if (bavail * bsize < LEAST_FREE_BYTES) return `the disk that holds ${dir} is full`;
  try {
    const cause = await withConnection(await liveEndpoints(), blockedFor);
    const where = broker.sandbox ? ". The sandbox's data is in TMPDIR" : '';
    return cause && `the broker blocks publishers, and no fault asked it to: ${cause}${where}`;
  } catch (error) {
    return messageOf(error);
  }
}

/** The broker tells only a connection that publishes. This message reaches no queue. */
async function blockedFor(connection: Connection): Promise<string | undefined> {
  let answered = false;
  (await connection.confirmChannel()).sendToQueue(
    `${PRIVATE_PREFIX}nowhere`,
    Buffer.of(0),
    {},
    () => (answered = true),
  );
  await until(ANSWER_MS, () => answered || connection.blocked !== undefined, 2);
  return connection.blocked;
}
