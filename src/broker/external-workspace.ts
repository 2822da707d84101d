import { withConnection } from '../amqp/connection.js';
import type { Endpoint } from '../amqp/endpoint.js';
import type { Cleanup } from '../system/cleanup.js';
import type { Depth, Workspace } from './broker.js';

const NOT_FOUND = 404;

/** A vhost that others use too: it is only looked at, except for the objects that this run makes. */
export class ExternalWorkspace implements Workspace {
  constructor(
    private readonly cleanup: Cleanup,
    readonly endpoints: Endpoint[],
  ) {}

  depths(queues: string[]): Promise<Map<string, Depth | undefined>> {
    return withConnection(this.endpoints, async (connection) => {
      const depths = new Map<string, Depth | undefined>();
      let channel = await connection.channel();
      for (const queue of queues) {
        try {
          const { messageCount } = await channel.checkQueue(queue);
          depths.set(queue, { total: messageCount, ready: messageCount });
        } catch (error) {
          // A queue whose node is down is a 404 too, with other words.
          const { code, message } = error as Error & { code?: number };
          if (code !== NOT_FOUND || !message.includes('no queue')) depths.set(queue, undefined);
          channel = await connection.channel();
        }
      }
      return depths;
    });
  }

  own({ queues = [], exchanges = [] }: { queues?: string[]; exchanges?: string[] }): void {
    this.cleanup.own({ kind: 'amqp', endpoints: this.endpoints, queues, exchanges });
  }
}
