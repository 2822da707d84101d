import type { Connection } from '../amqp/connection.js';
import type { Obstacle } from '../model/dlq-results.js';
import { until } from '../system/wait.js';
import { countsOf, declarationOf, REFUSED } from './inspect.js';

const WAIT_FOR_ROOM_MS = 5000;

/** A queue that dead letters go back to. */
export class Target {
  /** Once set it stays, so that what was held back is not overtaken. */
  obstacle: Extract<Obstacle, 'missing' | 'full'> | undefined;

  private constructor(
    private readonly connection: Connection,
    readonly queue: string,
    private readonly maxLength: number | undefined,
  ) {}

  static async open(connection: Connection, queue: string): Promise<Target> {
    const counts = await countsOf(connection, queue);
    const missing = counts instanceof Error && counts.code === REFUSED.notFound;
    const declared = counts instanceof Error ? undefined : await declarationOf(connection, queue);
    const target = new Target(connection, queue, declared?.arguments['x-max-length'] as number | undefined);
    if (missing) target.obstacle = 'missing';
    return target;
  }

  /**
   * How many more fit. A full drop-head queue confirms a publish and evicts another message for it, so its refusal
   * cannot be waited for. In a dry run, `imagined` are those that would have been sent already.
   */
  async room(imagined?: number): Promise<number> {
    const { maxLength } = this;
    if (this.obstacle) return 0;
    if (maxLength === undefined) return Infinity;
    let room = 0;
    await until(WAIT_FOR_ROOM_MS, async () => {
      const counts = await countsOf(this.connection, this.queue);
      if (counts instanceof Error) return Boolean((this.obstacle = 'missing'));
      const draining = counts.consumerCount > 0;
      room = maxLength - counts.messageCount - (draining ? 0 : (imagined ?? 0));
      return room > 0 || !draining;
    });
    if (room <= 0) this.obstacle ??= 'full';
    return Math.max(room, 0);
  }
}
