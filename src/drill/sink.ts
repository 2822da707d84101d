import type { Endpoint } from '../amqp/endpoint.js';
import { stayConnected } from '../amqp/stay-connected.js';

/** relcheck as the consumer. It only acks: the proxy sees the ids, and each one that it delivers here counts once. */
export class Sink {
  /** Why it has never been able to consume. */
  trouble: string | undefined = 'it had no time to start';

  constructor(private readonly queues: string[]) {}

  run(endpoint: Endpoint, stop: AbortSignal): Promise<void> {
    const onTrouble = (cause: string): void => void (this.trouble &&= cause);
    return stayConnected(endpoint, { heartbeat: 10, stop, onTrouble }, async (connection) => {
      const channel = await connection.channel();
      let end = (): void => {};
      const ended = new Promise<void>((resolve) => (end = resolve));
      channel.on('close', end);
      stop.addEventListener('abort', end);
      try {
        await channel.prefetch(1000);
        for (const queue of this.queues)
          await channel.consume(queue, (message) => (message ? channel.ack(message) : end()));
        this.trouble = undefined;
        if (!stop.aborted) await ended;
      } finally {
        stop.removeEventListener('abort', end);
      }
    });
  }
}
