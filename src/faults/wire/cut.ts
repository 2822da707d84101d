import { defineFault } from '../fault.js';
import { coveredLinks, hitInFlight, namesOf } from '../tools/links.js';

export const cut = defineFault({
  name: 'cut',
  where: 'wire',
  summary: "The app's connections are reset.",
  options: {},
  probes: () => [
    {},
    { partner: { fault: 'cut', at: 'recovery', times: 3, every: 2 }, steps: ['publish', 'deliver'], odds: 1.5 },
  ],
  async inject(injection) {
    const links = coveredLinks(injection);
    if (links.length === 0) return;
    injection.strike(`reset the connections of ${namesOf(links)}`);
    hitInFlight(injection, links);
    for (const link of links) link.reset('cut reset it');
  },
});
