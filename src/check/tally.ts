import type { IdTable } from '../model/id-table.js';
import { CLASSES, OFFENDING_CLASSES, type RunResult, type Tally } from '../model/result.js';
import { type Classes, CODE, idsWith, OUTCOMES } from './classify.js';

export const IDS_LISTED = 1000;

export function tally(
  classes: Classes,
  ids: IdTable,
): Pick<RunResult, keyof Tally | 'accepted' | 'unplaced' | 'services'> {
  const { unplaced, ...whole } = tallyOf(classes.services, ids);
  const each =
    classes.services.length > 1 &&
    classes.services.map((service) => {
      const { counts, ids: listed } = tallyOf([service], ids);
      return [service.name, { counts, ids: listed }];
    });
  let accepted = 0;
  for (let id = 0; id < classes.accepted.length; id++) if (classes.accepted[id]) accepted++;
  return { accepted, ...whole, unplaced, ...(each && { services: Object.fromEntries(each) }) };
}

function tallyOf(services: Classes['services'], ids: IdTable): Tally & { unplaced: number } {
  const totals = new Uint32Array(OUTCOMES.length);
  for (const { codes } of services) for (let id = 0; id < codes.length; id++) totals[codes[id]!]!++;
  const listed = OFFENDING_CLASSES.map((name) => {
    const found = new Set<string>();
    for (const id of idsWith({ services }, name)) if (found.add(ids.text(id)).size === IDS_LISTED) break;
    return [name, [...found]];
  });
  const counts = Object.fromEntries(CLASSES.map((name) => [name, totals[CODE[name]]])) as Tally['counts'];
  return { counts, ids: Object.fromEntries(listed), unplaced: totals[CODE.unplaced]! };
}
