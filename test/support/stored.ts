import { makeRunFolder, prepareOut } from '../../src/history/run-folders.js';
import { HistoryWriter } from '../../src/history/writer.js';
import { visitEvents } from '../../src/model/events.js';
import { historyOf, type Sketch } from './history.js';

export const PASSING: Sketch = {
  wire: { a: 'publish confirm deliver ack', b: 'publish hit publish confirm deliver ack' },
  held: { accepted: ['a', 'b'], applied: ['a', 'b'] },
};
export const FAILING: Sketch = { ...PASSING, held: { accepted: ['a', 'b'], applied: ['a'] } };

/** Stores a history that was written out by hand in `out`, and gives its folder. */
export function store(out: string, sketch: Sketch) {
  const { plan, ids, lanes, notes, events, listings, ending } = historyOf(sketch);
  prepareOut(out);
  const dir = makeRunFolder(out, plan.scenario);
  const writer = new HistoryWriter(dir, plan, ids);
  for (const lane of lanes) writer.lane(lane);
  visitEvents(events(), (kind, id, source) => writer.event(kind, id, source));
  for (const note of notes) writer.note(note);
  writer.seal(listings, ending);
  return dir;
}
