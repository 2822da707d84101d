import type { DrillInfo } from '../model/result.js';
import { drillNames, loadDrill } from '../spec/scenario.js';
import { needsOf } from './job.js';

export function listDrills(): DrillInfo[] {
  return drillNames().map((name) => {
    const drill = loadDrill(name);
    const faults = [...new Set(drill.faults.map(({ fault }) => fault.name))];
    return {
      name,
      description: drill.description,
      faults,
      cluster: needsOf(drill).has('cluster'),
      file: drill.source.path,
    };
  });
}
