import type { Link, Packet } from '../../proxy/link.js';
import { idsOf } from '../../proxy/reading.js';
import { type Injection, Moot } from '../fault.js';

export function coveredLinks(injection: Injection): Link[] {
  return [...injection.proxy.links].filter((link) => injection.covers(link));
}

/** Counts what is in flight on these links as hit, with the triggering frame if it was on one of them. */
export function hitInFlight({ hit, packet }: Injection, links: Link[]): void {
  for (const link of links) hit(link.inFlight());
  if (packet && links.includes(packet.link)) hit(idsOf(packet));
}

/** Counts every message that passes, until the fault heals, as hit. */
export function hitPassing({ intercept, hit }: Injection, matters: (packet: Packet) => boolean): void {
  intercept((packet, pass) => {
    if (matters(packet)) hit(idsOf(packet));
    pass(packet);
  });
}

/** What a broker fault puts at risk: all that is queued or in flight, and all that is sent while it lasts. */
export function hitEverything(injection: Injection): void {
  injection.hit(injection.queued());
  hitInFlight(injection, [...injection.proxy.links]);
  hitPassing(injection, ({ step }) => step === 'publish');
}

export function namesOf(links: Link[]): string {
  return [...new Set(links.map(({ client }) => client.process))].join(', ');
}

export function requireConfirms({ entries, link }: Packet): void {
  if (entries[0]?.tag === 0) throw new Moot(`${link.client.process} publishes without confirms`);
}
