import type { Message } from 'amqplib';
import type { Outgoing } from './publish-encoder.js';

/**
 * Matches returns, which have no sequence number, to publishes. A return marks every message in flight that it could
 * be: sending one twice is safe, and calling one sent is not.
 */
export class Returns {
  /** For each routing key and id, the last tag that was out when it came back. */
  private readonly lastTags = new Map<string, number>();

  add({ fields, properties }: Message, lastTag: number): void {
    this.lastTags.set(keyOf(fields.routingKey, properties.messageId), lastTag);
  }

  include({ routingKey, options }: Outgoing, tag: number): boolean {
    return this.lastTags.size > 0 && tag <= (this.lastTags.get(keyOf(routingKey, options?.messageId)) ?? 0);
  }

  forgetBefore(tag: number): void {
    for (const [key, lastTag] of this.lastTags) if (lastTag < tag) this.lastTags.delete(key);
  }
}

/** Text that is not valid Unicode comes back changed, so both sides go through UTF-8. */
function keyOf(routingKey: string, messageId: string | undefined): string {
  return Buffer.from(`${routingKey}\0${messageId ?? ''}`).toString();
}
