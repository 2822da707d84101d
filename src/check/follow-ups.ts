import { EVENT, type EventKind, stateOf } from '../model/events.js';
import { IdSet } from '../model/id-table.js';

/**
 * The ids that a later stage made up for the messages that it passes on. A later stage is a process whose first message
 * was a delivery. Nothing on the wire says which accepted id such a message stands for.
 */
export class FollowUps {
  readonly ids = new IdSet();
  private readonly met = new IdSet();
  private readonly isLaterStage = new Map<string, boolean>();

  /** Takes every event of the wire that has an id, in order. */
  see(kind: EventKind, id: number, process: string): void {
    const isDelivery = stateOf(kind) === EVENT.deliver;
    if (!isDelivery && kind !== EVENT.publish) return;
    if (!this.isLaterStage.has(process)) this.isLaterStage.set(process, isDelivery);
    if (this.met.add(id) && !isDelivery && this.isLaterStage.get(process)) this.ids.add(id);
  }
}
