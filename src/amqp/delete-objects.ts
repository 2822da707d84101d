import { withConnection } from './connection.js';
import type { Endpoint } from './endpoint.js';

export async function deleteObjects(endpoints: Endpoint[], queues: string[], exchanges: string[]): Promise<void> {
  await withConnection(endpoints, async (connection) => {
    const channel = await connection.channel();
    for (const queue of queues) await channel.deleteQueue(queue);
    for (const exchange of exchanges) await channel.deleteExchange(exchange);
  });
}
