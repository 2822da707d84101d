import { defineFault } from '../fault.js';
import { coveredLinks, hitInFlight } from '../tools/links.js';

export const outage = defineFault({
  name: 'outage',
  where: 'wire',
  summary: "The app's connections are reset, and new ones are refused until it heals.",
  options: {},
  forMs: 2000,
  async inject(injection) {
    const { proxy, covers } = injection;
    injection.strike('reset connections, and refused new ones');
    hitInFlight(injection, coveredLinks(injection));
    const reopenings = proxy.entrances.filter(covers).map((entrance) => entrance.refuse());
    const stop = proxy.eachLink((link) => covers(link) && link.reset('outage reset it'));
    await injection.wait(injection.forMs);
    stop();
    await Promise.all(reopenings.map((reopen) => reopen()));
  },
});
