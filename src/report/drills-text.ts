import type { DrillInfo } from '../model/result.js';
import { bold, hanging } from './terminal.js';

export function drillsText(drills: DrillInfo[]): string {
  const width = Math.max(...drills.map(({ name }) => name.length)) + 2;
  return drills
    .map(({ name, description, cluster }) =>
      hanging(bold(name.padEnd(width)), `${description}${cluster ? ' (cluster)' : ''}`, width),
    )
    .join('\n');
}
