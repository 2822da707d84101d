import { CLASSES, type MessageClass } from '../model/result.js';

/** `unplaced` is found nowhere while something could not be looked at, and `none` is no concern of the ledgers. */
export const OUTCOMES = ['none', ...CLASSES, 'unplaced'] as const;
export type Outcome = (typeof OUTCOMES)[number];
export const CODE = Object.fromEntries(OUTCOMES.map((outcome, code) => [outcome, code])) as Record<Outcome, number>;

/** Somewhere that holds copies of ids. */
export interface Place {
  makes: Extract<MessageClass, 'stalled' | 'parked'>;
  ids: Iterable<number>;
  /** Whose copies they are. A copy with no known owner stands for one service only: the first that lacks the id. */
  owner: 'all' | 'unknown' | { service: string };
  /** It only explains why an id was not applied, and says nothing against one that was. */
  passive?: boolean;
}

export interface Evidence {
  /** Ids are numbers below this. */
  idCount: number;
  /** One entry a row. */
  accepted: Iterable<number>;
  services: { name: string; applied: Iterable<number> }[];
  places: Place[];
  /** What an accepted id is, that is nowhere. */
  missing: 'lost' | 'stalled' | 'unplaced';
}

export interface Classes {
  /** For each id, how many times it was accepted. */
  accepted: Uint8Array;
  /** For each id, how many times it was applied and its outcome's CODE. */
  services: { name: string; applied: Uint8Array; codes: Uint8Array }[];
}

/** Gives each id, for each service, the first class that fits. */
export function classify({ idCount, places, missing, ...ledgers }: Evidence): Classes {
  const accepted = countRows(ledgers.accepted, idCount);
  const services = ledgers.services.map(({ name, applied }) => ({
    name,
    applied: countRows(applied, idCount),
    codes: new Uint8Array(idCount),
  }));
  const stand = (place: Place, { applied, codes }: Classes['services'][number], id: number): void => {
    if (place.makes === 'parked' || place.passive) {
      if (accepted[id] && !applied[id] && codes[id] !== CODE.stalled) codes[id] = CODE[place.makes];
    } else codes[id] = CODE.stalled;
  };
  for (const place of places.toSorted((a, b) => Number(a.owner === 'unknown') - Number(b.owner === 'unknown'))) {
    const { owner } = place;
    const owners = services.filter(({ name }) => typeof owner === 'string' || owner.service === name);
    for (const id of place.ids) {
      if (owner !== 'unknown') for (const service of owners) stand(place, service, id);
      else
        stand(
          place,
          services.find(({ applied, codes }) => !applied[id] && !codes[id]) ??
            services.find(({ applied }) => !applied[id]) ??
            services[0]!,
          id,
        );
    }
  }
  for (const { applied, codes } of services) {
    for (let id = 0; id < idCount; id++) {
      if (applied[id] && !accepted[id]) codes[id] = CODE.unexpected;
      else if (applied[id]! > 1) codes[id] = CODE.duplicated;
      else if (codes[id] === CODE.stalled) continue;
      else if (applied[id]) codes[id] = CODE.applied;
      else if (accepted[id] && !codes[id]) codes[id] = CODE[missing];
    }
  }
  return { accepted, services };
}

function countRows(rows: Iterable<number>, idCount: number): Uint8Array {
  const counts = new Uint8ClampedArray(idCount);
  const list = rows instanceof Uint32Array ? rows : Uint32Array.from(rows);
  for (let row = 0; row < list.length; row++) counts[list[row]!]!++;
  return new Uint8Array(counts.buffer);
}

/** The ids that have the outcome, once for each service in which they have it. */
export function* idsWith({ services }: Pick<Classes, 'services'>, outcome: Outcome): Iterable<number> {
  for (const { codes } of services) {
    for (let id = codes.indexOf(CODE[outcome]); id !== -1; id = codes.indexOf(CODE[outcome], id + 1)) yield id;
  }
}
