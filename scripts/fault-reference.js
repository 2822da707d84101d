import * as z from 'zod';
import { listDrills } from '../dist/src/drill/list.js';
import { FAULTS } from '../dist/src/faults/all.js';
import { formatDuration } from '../dist/src/model/duration.js';
import { code, table } from './markdown.js';

export function drillTable() {
  const rows = listDrills().map(({ name, description, cluster, faults }) => [
    code(name),
    description + (cluster ? ' (cluster)' : ''),
    faults.map(code).join(', '),
  ]);
  return table(['drill', 'what happens', 'faults'], rows);
}

export function faultReference() {
  return FAULTS.map((fault) => {
    const { properties } = z.toJSONSchema(z.object(fault.options), { io: 'input' });
    const options = Object.entries(fault.options).map(([name, schema]) => {
      const fallback = properties[name].default ?? schema.parse(undefined);
      return [code(name), fallback === undefined ? '' : code(fallback), schema.description];
    });
    if (fault.forMs !== undefined)
      options.unshift([code('for'), code(formatDuration(fault.forMs)), 'How long until it heals.']);
    const needs = fault.needs?.(z.object(fault.options).parse({})) ?? [];
    const commands = needs.filter((need) => !['sandbox', 'cluster', 'power-switch'].includes(need));
    const facts = [
      `${fault.where[0].toUpperCase()}${fault.where.slice(1)} fault.`,
      fault.summary,
      fault.on && `It acts on a frame: ${fault.on.map(code).join(' or ')}.`,
      needs.includes('sandbox') && `Sandbox${needs.includes('cluster') ? ' cluster' : ''} only.`,
      commands.length > 0 && `On your own broker it needs the commands ${commands.map(code).join(' and ')}.`,
    ];
    const parts = [
      `### ${fault.name}`,
      facts.filter(Boolean).join(' '),
      options.length > 0 && table(['option', 'default', 'meaning'], options),
    ];
    return parts.filter(Boolean).join('\n\n');
  }).join('\n\n');
}
