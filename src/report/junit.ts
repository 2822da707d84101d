import { create } from 'xmlbuilder2';
import { OFFENDING_CLASSES, type Report, type RunResult } from '../model/result.js';
import { printable } from '../model/text.js';
import { firstLine, gist, overallGist } from './wording.js';

/** An inconclusive run is an error: a skip would show green. */
const ELEMENTS = { fail: 'failure', inconclusive: 'error', skipped: 'skipped' } as const;
const IDS_SHOWN = 20;

/** xmlbuilder2 leaves alone what looks like an entity, which would change the text. */
const literal = (text: string): string => printable(text).replaceAll('&', '&amp;');

export function reportJunit(report: Report): string {
  const { runs, reasons = [] } = report;
  // A hunt that found nothing has no run, and a suite with no test looks broken.
  const isEmpty = runs.length + reasons.length === 0;
  const count = (verdict: RunResult['verdict']): number => runs.filter((run) => run.verdict === verdict).length;
  const totals = {
    name: 'relcheck',
    tests: isEmpty ? 1 : runs.length + reasons.length,
    failures: count('fail'),
    errors: count('inconclusive') + reasons.length,
    skipped: count('skipped'),
    time: runs.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000,
  };
  const suite = create({ encoding: 'UTF-8' }).ele('testsuites', totals).ele('testsuite', totals);
  for (const run of runs) {
    const test = suite.ele('testcase', {
      name: literal(run.scenario),
      classname: literal(run.app),
      time: run.durationMs / 1000,
    });
    const details = detailsOf(run).map(literal).join('\n');
    if (run.verdict === 'pass') test.ele('system-out').txt(details);
    else test.ele(ELEMENTS[run.verdict], { message: literal(firstLine(gist(run))) }).txt(details);
  }
  if (isEmpty)
    suite.ele('testcase', { name: 'hunt', classname: 'relcheck' }).ele('system-out').txt(overallGist(report));
  for (const reason of reasons)
    suite.ele('testcase', { name: 'completeness', classname: 'relcheck' }).ele('error', { message: literal(reason) });
  return `${suite.end({ prettyPrint: true })}\n`;
}

function detailsOf({ findings, checks, ids, replay }: RunResult): string[] {
  return [
    ...findings.map(({ code, message, fix }) => `${code}: ${message} Fix: ${fix}`),
    ...checks.flatMap(({ status, text }) => `${status}: ${text}`.split('\n')),
    ...OFFENDING_CLASSES.filter((name) => ids[name].length > 0).map(
      (name) => `${name} ids: ${ids[name].slice(0, IDS_SHOWN).join(', ')}`,
    ),
    `replay: ${replay}`,
  ];
}
