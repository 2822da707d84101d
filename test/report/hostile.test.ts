import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { judge } from '../../src/check/judge.js';
import { reportOf } from '../../src/model/result.js';
import { printable } from '../../src/model/text.js';
import { reportJunit } from '../../src/report/junit.js';
import { MAX_MARKDOWN_BYTES, reportMarkdown } from '../../src/report/markdown.js';
import * as syntax from '../../src/report/markdown-syntax.js';
import { reportText } from '../../src/report/text.js';
import { cli, folderWith } from '../support/cli.js';
import { historyOf } from '../support/history.js';
import {
  CONTROLS,
  CONTROLS_SHOWN,
  HOSTILE,
  placesOf,
  RAW_CONTROL,
  runFullOf,
  runThatPrinted,
} from '../support/hostile.js';
import { store } from '../support/stored.js';

const reportFullOf = (text: string) =>
  reportOf([runFullOf(text), runThatPrinted(text)].map((sketch) => judge(historyOf(sketch))));

/** The elements, and all the text. The parser throws on XML that is not well-formed. */
function readXml(xml: string) {
  const [elements, texts] = [[], []] as [string[], string[]];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => void (elements.push(name), texts.push(...Object.values(attributes))));
  parser.on('text', (text) => void texts.push(text));
  parser.write(xml).close();
  return { elements, text: texts.join('\n') };
}

function readMarkdown(markdown: string) {
  const tokens = new MarkdownIt({ html: true, linkify: true })
    .parse(markdown, {})
    .flatMap((one) => one.children ?? one);
  return { elements: tokens.map(({ type }) => type), text: tokens.map(({ content }) => content).join('') };
}

describe.each(HOSTILE)('$shown', ({ text, shown }) => {
  const missingFrom = (output: string) => placesOf(shown).filter((place) => !output.includes(place));

  test('stays text in JUnit XML, escaped exactly once', () => {
    const xml = readXml(reportJunit(reportFullOf(text)));
    expect(xml.elements).toEqual(['testsuites', 'testsuite', 'testcase', 'failure', 'testcase', 'error']);
    expect(missingFrom(xml.text)).toEqual([]);
  });

  test('stays text in Markdown', () => {
    const markdown = readMarkdown(reportMarkdown(reportFullOf(text)));
    expect(markdown.elements).toEqual(readMarkdown(reportMarkdown(reportFullOf('plain'))).elements);
    expect(missingFrom(markdown.text)).toEqual([]);
  });

  test('stays text in the terminal', () => {
    const output = reportText(reportFullOf(text)).replace(/\p{Cc}\[\d+m/gu, '');
    expect(output).not.toMatch(RAW_CONTROL);
    expect(missingFrom(output)).toEqual([]);
  });
});

const anyText = fc.string({ unit: fc.constantFrom(...'\\`*_[]()<>&|~$#@:;-+=.!/ \n\t1aw"', 'www', 'http://', 'amp') });

test('any text is itself in a Markdown paragraph and in a cell', () => {
  fc.assert(
    fc.property(anyText, (raw) => {
      const shown = printable(raw).trim();
      const paragraph = readMarkdown(syntax.text(raw));
      expect(paragraph.elements.filter((type) => !/^(paragraph_|text)/.test(type))).toEqual([]);
      expect(paragraph.text).toBe(shown);
      expect(readMarkdown(syntax.table({ head: ['a', 'b'], rows: [[raw, 'c']], figures: [] })).text).toBe(
        `ab${shown}c`,
      );
    }),
    { numRuns: 1000 },
  );
});

test('any text is itself in JUnit XML', () => {
  const [run] = reportFullOf('plain').runs;
  fc.assert(
    fc.property(fc.oneof(anyText, fc.string({ unit: 'binary' })), (raw) => {
      const { text } = readXml(reportJunit(reportOf([{ ...run!, app: `(${raw})`, replay: `[${raw}]` }])));
      expect(text).toContain(`(${printable(raw)})`);
      expect(text).toContain(`[${printable(raw)}]`);
    }),
  );
});

test('a summary of thousands of failed runs with huge ids fits a CI page', () => {
  const [run] = reportFullOf('|'.repeat(100_000)).runs;
  const markdown = reportMarkdown(reportOf(Array(2000).fill(run)));
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(MAX_MARKDOWN_BYTES);
  expect(markdown).toContain('2,000 runs: 2000 failed');
});

test('explain, error messages and JSON keep control characters from the terminal', async () => {
  const cwd = folderWith();
  // An argument cannot hold a NUL.
  const [text, shown] = [CONTROLS.replace('\0', ''), CONTROLS_SHOWN.replace('\\x00', '')];
  const dir = store(cwd, runFullOf(text));
  for (const args of [
    ['explain', `id ${text}`, '--run', dir],
    ['explain', text, '--run', dir],
    ['report', text],
  ]) {
    const { stdout, stderr } = await cli(args, { cwd, env: { NO_COLOR: '1' } });
    expect(stdout + stderr).toContain(shown);
    const json = await cli([...args, '--json'], { cwd });
    expect(stdout + stderr + json.stdout).not.toMatch(RAW_CONTROL);
  }
});
