import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import type { RunResult } from '../../src/model/result.js';
import { packagePath } from '../../src/system/package-path.js';
import { cli, folderWith } from '../support/cli.js';
import { outcome, summary } from '../support/drill.js';

const FILES: Record<string, string> = { js: 'consumer.mjs', yaml: 'relcheck.yaml' };

test('docs/your-service.md goes as it says', async () => {
  const cwd = folderWith();
  symlinkSync(packagePath('node_modules'), join(cwd, 'node_modules'));
  const page = new MarkdownIt().parse(readFileSync(packagePath('docs/your-service.md'), 'utf8'), {});
  const [told, seen]: [string[], string[]] = [[], []];
  const runs: RunResult[] = [];
  for (const { info, content } of page.filter(({ type }) => type === 'fence')) {
    if (info !== 'sh') {
      writeFileSync(join(cwd, FILES[info]!), content);
      continue;
    }
    const [command, comment = 'passes'] = content.trim().split(' # ');
    const { code, json, stderr } = await cli([...command!.split(' ').slice(1), '--json'], { cwd });
    const [run] = json.runs ?? [];
    runs.push(...(json.runs ?? []));
    told.push(comment);
    seen.push(
      code === 0 ? 'passes' : run ? `${outcome(run).replace('fail', 'fails:')}, ${run.findings[0]?.code}` : stderr,
    );
  }
  expect(seen, runs.map(summary).join('')).toEqual(told);
  expect(runs.map(({ findings }) => findings.length > 0)).toEqual([true, true, false, false, false]);
});
