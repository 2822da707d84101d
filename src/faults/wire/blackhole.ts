import { idsOf } from '../../proxy/reading.js';
import { defineFault } from '../fault.js';
import { coveredLinks, hitInFlight, namesOf } from '../tools/links.js';

export const blackhole = defineFault({
  name: 'blackhole',
  where: 'wire',
  summary:
    'Connections go silent, with no FIN, and new ones hang until it heals. Then a connection with heartbeats is reset, as its next heartbeat would bring about; one without stays silent for good.',
  options: {},
  forMs: 3000,
  async inject(injection) {
    const { proxy, covers } = injection;
    const links = coveredLinks(injection);
    if (links.length === 0) return;
    injection.strike(`silenced the connections of ${namesOf(links)}`);
    hitInFlight(injection, links);
    for (const link of links) link.doomed = link.silent = true;
    injection.intercept((packet, pass) => (links.includes(packet.link) ? injection.hit(idsOf(packet)) : pass(packet)));
    const releases: (() => void)[] = [];
    const stop = proxy.eachLink((link) => covers(link) && !link.silent && releases.push(link.down.hold()));
    await injection.wait(injection.forMs);
    stop();
    for (const link of links) {
      if (link.session.heartbeat === 0) link.strand('it went silent, and has no heartbeats to notice by');
      else link.reset('it went silent');
    }
    for (const release of releases) release();
  },
});
