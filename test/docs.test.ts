import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Config, Parser } from '@oclif/core';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { FLAW_NAMES } from '../src/pipeline/settings.js';
import { appSchema } from '../src/spec/app-schema.js';
import { SourceFile } from '../src/spec/document.js';
import { loadScenario } from '../src/spec/scenario.js';
import { packagePath } from '../src/system/package-path.js';
import { useBroker } from './support/broker.js';
import { drill, summary } from './support/drill.js';
import { MATRIX } from './support/matrix.js';

const PAGES = [
  'README.md',
  'examples/README.md',
  ...readdirSync(packagePath('docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page: string) => readFileSync(packagePath(page), 'utf8');
const tokensOf = (page: string) => new MarkdownIt().parse(textOf(page), {});
const blocks = (language: string) =>
  PAGES.flatMap((page) =>
    tokensOf(page)
      .filter(({ type, info }) => type === 'fence' && info === language)
      .map(({ content, map }) => [`${page}:${map![0] + 1}`, content]),
  );

const scenarios = blocks('yaml').filter(([, text]) => /^faults:/m.test(text!));
const apps = blocks('yaml').filter(([, text]) => /^(processes|ledgers|broker|feed):/m.test(text!));

test.each(apps)('the app file at %s is valid', (place, text) => {
  expect(new SourceFile(place, text).parse(appSchema)).toHaveProperty('ledgers');
});

test.each(scenarios)('the scenario at %s is valid', (place, text) => {
  expect(loadScenario(place, text).faults.length).toBeGreaterThan(0);
});

describe('on a real broker', () => {
  const shared = useBroker();

  test('the example of docs/scenario-file.md passes, and all its faults hit', async () => {
    const run = await drill(
      shared.broker,
      scenarios.find(([place]) => place!.startsWith('docs/scenario-file.md'))![1]!,
    );
    expect(run.verdict, summary(run)).toBe('pass');
  });
});

test('every command in the docs names a real command and real flags', async () => {
  const config = await Config.load(packagePath('.'));
  const lines = blocks('sh').flatMap(([, text]) =>
    [...text!.replaceAll('\\\n', '').matchAll(/\brelcheck ([a-z][^#>|&;\n]*)/g)].map(([, line]) => line!),
  );
  expect(lines.length).toBeGreaterThan(20);
  for (const line of lines) {
    const words = line.match(/"[^"]*"|'[^']*'|\S+/g)!;
    const depth = config.findCommand(words.slice(0, 2).join(':')) ? 2 : 1;
    const { flags = {} } = await config.findCommand(words.slice(0, depth).join(':'), { must: true }).load();
    // The files that an example names are the reader's.
    const lenient = Object.fromEntries(
      Object.entries(flags).map(([name, flag]) => [
        name,
        (flag as any).exists ? { ...flag, parse: async (text: string) => text } : flag,
      ]),
    );
    await expect(
      Parser.parse(words.slice(depth), { flags: lenient as any, strict: false }),
      line,
    ).resolves.toMatchObject({ nonExistentFlags: [] });
  }
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const anchorsOf = (target: string) =>
    [...textOf(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .map(String);
  const broken = links
    .filter((link) => !link.includes('://'))
    .filter((link) => {
      const [path, anchor] = link.split('#');
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(packagePath(target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
  expect(broken).toEqual([]);
});

test("the manual's table of flaws is the one that the tests run", () => {
  const told = [...textOf('docs/pipeline.md').matchAll(/^\| `([\w-]+)` \|[^|]+\| (`[^|]+) \| (\w+) \|$/gm)].flatMap(
    ([, flaw, drills, as]) => drills!.match(/[\w-]+/g)!.map((name) => `${name} ${flaw} ${as}`),
  );
  expect(told.toSorted()).toEqual(MATRIX.map((row) => row.slice(0, 3).join(' ')).toSorted());
  expect(new Set(MATRIX.map(([, flaw]) => flaw))).toEqual(new Set(FLAW_NAMES));
});
