import Table from 'cli-table3';
import { dismissWarden } from '../src/system/warden.js';
import type { Suite } from './suite.js';

type Suites = Record<string, () => Promise<Suite>>;

const SUITES: Suites = {
  confirms: () => import('./confirms.js'),
  drills: () => import('./drills.js'),
  repeats: () => import('./repeats.js'),
  soak: () => import('./soak.js'),
  pipeline: () => import('./pipeline.js'),
  redrive: () => import('./redrive.js'),
  verify: () => import('./verify.js'),
  startup: () => import('./startup.js'),
  ...inParts('hunt-flaws', 4, async (part, parts) => (await import('./hunt.js')).flaws(part, parts)),
  ...inParts('hunt-clean', 2, async (part, parts) => (await import('./hunt.js')).clean(part, parts)),
  'hunt-examples': async () => (await import('./hunt.js')).examples,
};

/** A long suite as NAME-1, NAME-2 and so on, which can be run apart. */
function inParts(name: string, parts: number, load: (part: number, parts: number) => Promise<Suite>): Suites {
  return Object.fromEntries(Array.from({ length: parts }, (_, at) => [`${name}-${at + 1}`, () => load(at + 1, parts)]));
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES);
const unknown = names.find((name) => !Object.hasOwn(SUITES, name));
if (unknown !== undefined) {
  console.error(`There is no suite "${unknown}". Choose from: ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}
for (const name of names) {
  const rows = await (await SUITES[name]!()).measure();
  const table = new Table({ head: ['', name, 'measured', 'target'], style: { head: [], border: [], compact: true } });
  for (const { what, measured, target, met } of rows) {
    table.push([met === undefined ? '' : met ? '✓' : '✗', what, measured, target]);
    if (met === false) process.exitCode = 1;
  }
  console.log(table.toString());
}
await dismissWarden();
