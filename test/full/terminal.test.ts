import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/model/text.js';
import { withCleanup } from '../../src/system/cleanup.js';
import { packagePath } from '../../src/system/package-path.js';
import { runProgram } from '../../src/system/run-program.js';
import { useBroker } from '../support/broker.js';
import { folderWith } from '../support/cli.js';
import { CONTROLS, RAW_CONTROL, runFullOf, runThatPrinted } from '../support/hostile.js';
import { FAILING, PASSING, store } from '../support/stored.js';

const COLOUR = /\p{Cc}\[[\d;]*m/u;
const shared = useBroker();

/** All that a command writes to a real terminal of 50 columns. */
async function inTerminal(line: string, env = {}, cwd = folderWith()) {
  const relcheck = [process.execPath, packagePath('bin/run.js')].map(shellQuote).join(' ');
  const script = `stty cols 50 rows 24; ${relcheck} ${line}; true`;
  const { PATH, HOME } = process.env;
  const options = { cwd, env: { PATH, HOME, TERM: 'xterm-256color', ...env } };
  const output = await withCleanup((cleanup) => runProgram(cleanup, 'script', ['-qec', script, '/dev/null'], options));
  return output.replaceAll('\r\n', '\n');
}

/** A spinner's frames are erased, and a command to copy is never wrapped. */
function tooWide(output: string) {
  const lines = stripVTControlCharacters(output.split(/\p{Cc}\[\d?K/u).at(-1)!).split('\n');
  return lines.filter((line) => [...line].length > 50 && !/^ {2}replay /.test(line));
}

function storedRuns() {
  const cwd = folderWith();
  for (const sketch of [PASSING, runFullOf(CONTROLS), runThatPrinted(CONTROLS), FAILING])
    store(join(cwd, '.relcheck'), sketch);
  return cwd;
}

test('a verdict has colour, and with NO_COLOR not one control character', async () => {
  const cwd = storedRuns();
  expect(await inTerminal('report .relcheck 2>/dev/null', {}, cwd)).toMatch(COLOUR);
  expect(await inTerminal('report .relcheck 2>/dev/null', { NO_COLOR: '1' }, cwd)).not.toMatch(RAW_CONTROL);
});

test.each([
  ['report .relcheck', '4 runs'],
  ['explain b', 'never applied'],
  ['chaos list', 'kill-broker'],
  ['doctor', 'sqlite'],
  ['--help', 'USAGE'],
  ['chaos lost-acks --flaw no-dedup --messages 200', 'FAIL'],
  ['bench confirms --duration 100ms --warmup 0s', 'audit'],
])('%s fits 50 columns, and honours NO_COLOR', async (line, word) => {
  const output = await inTerminal(line, { NO_COLOR: '1', RELCHECK_URL: (await shared.vhost()).url }, storedRuns());
  expect(output).toContain(word);
  expect(output).not.toMatch(COLOUR);
  expect(tooWide(output)).toEqual([]);
});
