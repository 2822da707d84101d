import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { cli, folderWith } from '../support/cli.js';

function disk(options: string) {
  const folder = folderWith();
  execFileSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', folder]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', folder]));
  return folder;
}

test.each([
  ['a full --out', () => ({ cwd: disk('size=400k') }), /disk is full|disk that holds .* is full/],
  ['a full TMPDIR', () => ({ env: { TMPDIR: disk('size=8m') } }), /low on disk.*TMPDIR/],
  ['a read-only folder', () => ({ cwd: disk('ro') }), /Cannot keep runs in \.relcheck: EROFS/],
])('%s is named, and gives neither a pass nor a fail', async (_, where, message) => {
  const { code, stdout, stderr } = await cli(['chaos', 'lost-acks', '--messages', '5000', '--settle', '2s'], where());
  expect([code === 3 || code === 4, stdout + stderr]).toEqual([true, expect.stringMatching(message)]);
});
