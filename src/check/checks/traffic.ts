import { EVENT } from '../../model/events.js';
import { formatCount, plural } from '../../model/text.js';
import type { Check } from './check.js';

/** A pass must rest on the whole load, and on messages that were seen to pass through the broker. */
export const checkTraffic: Check = ({ history, wire, classes, mismatch }, { accepted }) => {
  const { plan, ids, listings, ending } = history;
  const doubt = (text: string): ReturnType<Check> => [{ name: 'traffic', status: 'inconclusive', text }];
  if (mismatch) return doubt(mismatch);
  if (classes.services.length === 0) return [];
  const twice = classes.accepted.findIndex((times) => times > 1);
  if (twice !== -1)
    return doubt(`"${ids.text(twice)}" was accepted more than once, so a second effect of it would prove nothing`);
  if (accepted < plan.messages) {
    const earlier = listings.find(({ place }) => place === 'accepted')?.earlier;
    const asides = [earlier && `${plural(earlier, 'row')} from before the run are left out`, ending.detail].filter(
      Boolean,
    );
    return doubt(
      `only ${formatCount(accepted)} of ${formatCount(plan.messages)} messages were accepted${asides.map((aside) => `; ${aside}`).join('')}`,
    );
  }
  for (const { applied } of classes.services) {
    const unseen = applied.findIndex(
      (times, id) => times > 0 && classes.accepted[id]! > 0 && !wire.has(id, EVENT.deliver),
    );
    if (unseen !== -1) {
      return doubt(
        `"${ids.text(unseen)}" was applied, and no delivery through the proxy had that id at ${plan.idSelector}. Every process must take its broker from AMQP_URL`,
      );
    }
  }
  return [{ name: 'traffic', status: 'pass', text: `${formatCount(accepted)} accepted` }];
};
