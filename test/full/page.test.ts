import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { makeRunFolder } from '../../src/history/run-folders.js';
import { HistoryWriter } from '../../src/history/writer.js';
import { storedDetail } from '../../src/join/stored-detail.js';
import { storedReport } from '../../src/join/stored-report.js';
import { EVENT } from '../../src/model/events.js';
import { reportOf } from '../../src/model/result.js';
import { COLOURS } from '../../src/report/html/chart.js';
import { reportHtml } from '../../src/report/html/report-page.js';
import { packagePath } from '../../src/system/package-path.js';
import { useBroker } from '../support/broker.js';
import { useBrowser } from '../support/browser.js';
import { cli, folderWith } from '../support/cli.js';
import { drill } from '../support/drill.js';
import { historyOf } from '../support/history.js';
import { HOSTILE, MARKUP, placesOf, RAW_CONTROL, runFullOf, runThatPrinted } from '../support/hostile.js';
import { PASSING, store } from '../support/stored.js';

const open = useBrowser();
const section = (page: Page, title: string) => page.locator(`section:has(> h3:text-is("${title}"))`);
const chartData = async (within: Locator) => JSON.parse((await within.locator('.chart').getAttribute('data-chart'))!);

/** Waits for a chart to be painted, and gives each colour that is on it, as rrggbbaa. */
async function coloursOn(within: Locator) {
  return within.locator('canvas').evaluate(async (canvas: HTMLCanvasElement) => {
    await new Promise(requestAnimationFrame);
    const { data } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
    const view = new DataView(data.buffer);
    const colours = new Set(Array.from({ length: data.length / 4 }, (_, at) => view.getUint32(4 * at)));
    return [...colours].map((colour) => colour.toString(16).padStart(8, '0'));
  });
}
const solid = (colours: readonly string[]) => expect.arrayContaining(colours.map((colour) => `${colour.slice(1)}ff`));

function pageOf(out: string) {
  writeFileSync(join(out, 'page.html'), reportHtml(storedReport([out]), storedDetail));
  return join(out, 'page.html');
}

describe('on a real broker', () => {
  const shared = useBroker();
  const relcheck = async (line: string) =>
    cli([...line.split(' '), '--json', '--html', 'to/page.html', '--markdown', 'page.md'], {
      env: { RELCHECK_URL: (await shared.vhost()).url },
    });

  test("a failed drill's page has the verdict, the charts, the finding and the stories", async () => {
    const { cwd, json } = await relcheck('chaos lost-acks --flaw no-dedup');
    const [run] = json.runs;
    const { page, complaints } = await open(join(cwd, 'to/page.html'));
    expect(await page.title()).toBe('FAIL · lost-acks · relcheck');
    expect(await page.locator('.tiles .fail').innerText()).toBe(`${run.counts.duplicated}\nduplicated`);
    expect(await section(page, 'Why it failed').innerText()).toContain(run.findings[0].fix);

    const timeline = section(page, 'Timeline');
    const { series, bands } = await chartData(timeline);
    expect(series.map(({ label, values }: any) => [label, values[0], values.at(-1)])).toEqual([
      ['accepted', 0, run.accepted],
      ['applied', 0, run.accepted],
      ['confirmed', 0, run.accepted],
    ]);
    expect(bands.map(({ label }: any) => label)).toContain('lose-ack');
    const colours = await coloursOn(timeline);
    expect(colours).toEqual(solid(COLOURS.slice(0, 3)));
    expect(colours, 'the shade of a fault').toContainEqual(expect.stringMatching(/^[bc].[23].[23].1c$/));
    expect(await coloursOn(section(page, 'Backlog'))).toEqual(solid([COLOURS[0]]));
    expect(await coloursOn(section(page, 'Inconsistency window'))).toEqual(solid([COLOURS[3]]));

    expect(await page.locator('.story').count()).toBe(Math.min(50, run.counts.duplicated));
    const story = page.locator('.story').first();
    expect(await story.locator('.actors b').allInnerTexts()).toEqual(['shop', 'broker', 'points']);
    expect(await story.locator('li p').allInnerTexts()).toEqual([
      ...run.story.steps.map(({ text }: any) => text),
      run.story.ending,
    ]);

    await page.setViewportSize({ width: 360, height: 700 });
    await page.waitForFunction(() => document.querySelector('canvas')!.clientWidth < 360);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(complaints).toEqual([]);
    expect(readFileSync(join(cwd, 'page.md'), 'utf8')).toContain(`${run.counts.duplicated} duplicated`);
  });

  test("a real app's hostile ids and queue name reach the page as text", async () => {
    const ids = MARKUP.map((text) => `\x1b[31m${text}`);
    const cwd = folderWith({
      'forgetful.cjs': `
        const [ids, queue] = ${JSON.stringify([ids, MARKUP[1]])};
        require(${JSON.stringify(packagePath('node_modules/amqplib'))}).connect(process.env.AMQP_URL).then(async (connection) => {
          const channel = await connection.createConfirmChannel();
          await channel.assertQueue(queue, { durable: true });
          require('fs').writeFileSync(process.env.RELCHECK_DIR + '/accepted', ids.join('\\n') + '\\n');
          for (const messageId of ids) channel.sendToQueue(queue, Buffer.alloc(0), { messageId });
          await channel.waitForConfirms();
          for (const _ of ids) await channel.get(queue, { noAck: true });
          await connection.close();
        });`,
      'relcheck.yaml': `
        messages: ${ids.length}
        processes: { forgetful: { run: node forgetful.cjs, load: true } }
        ledgers: { accepted: { file: '\${RELCHECK_DIR}/accepted' }, applied: { command: 'true' } }
        settle: 1s`,
    });
    const scenario = 'faults: [{ fault: delay-confirms, at: { publish: 1 }, for: 10ms }]';
    const run = await drill(shared.broker, scenario, { app: join(cwd, 'relcheck.yaml') });
    expect(run.ids.lost).toEqual(ids);
    const { page, complaints } = await open(pageOf(run.dir));
    expect(await page.locator('.story code').allTextContents()).toEqual(MARKUP.map((text) => `\\x1b[31m${text}: lost`));
    expect(await page.locator('.story[open]').innerText()).toContain(`deliver from ${MARKUP[1]}`);
    expect([await page.locator('img').count(), complaints]).toEqual([0, []]);
  });

  test("a hunt's page says what it covered", async () => {
    const { cwd, json } = await relcheck('hunt --max-trials 2 --jobs 1 --messages 100');
    const { page } = await open(join(cwd, 'to/page.html'));
    const { covered, notReached } = json.coverage.stages.steps;
    expect(await section(page, 'What the hunt covered').innerText()).toContain(
      `at each step\t${covered}\t${notReached}`,
    );
    expect(readFileSync(join(cwd, 'page.md'), 'utf8')).toContain(`at each step | ${covered} | ${notReached} |`);
  });

  test("a benchmark's page has throughput by mode and latency by percentile, and its CSV has no free text", async () => {
    const { cwd, json } = await relcheck('bench confirms --mode single,async,none -z 200ms --warmup 0s --csv rows.csv');
    const { page, complaints } = await open(join(cwd, 'to/page.html'), { colorScheme: 'dark' });
    const rates = json.results.map(({ perSecond }: any) => Math.round(perSecond).toLocaleString('en'));
    const throughput = section(page, 'Throughput by mode');
    expect(await throughput.locator('span').allInnerTexts()).toEqual(['single', 'async 1000', 'none (unsafe)']);
    expect(await throughput.locator('b').allInnerTexts()).toEqual(rates);
    const latency = section(page, 'Latency by percentile');
    expect((await chartData(latency)).x).toEqual(expect.arrayContaining(['p50', 'p99', 'max']));
    expect(await coloursOn(latency)).toEqual(solid(COLOURS.slice(0, 2)));
    expect(complaints).toEqual([]);
    expect(readFileSync(join(cwd, 'page.md'), 'utf8')).toContain(`| single | ${rates[0]} |`);
    expect(readFileSync(join(cwd, 'rows.csv'), 'utf8')).toMatch(/^[\w.,\n]+$/);
  });
});

test.each(HOSTILE)('$shown stays text in the page', async ({ text, shown }) => {
  const [hostile, plain] = await Promise.all(
    [text, 'plain'].map((filling) => {
      const out = folderWith();
      for (const sketch of [runFullOf(filling), runThatPrinted(filling)]) store(out, sketch);
      return open(pageOf(out));
    }),
  );
  const elements = ({ page }: { page: Page }) =>
    page
      .locator('*:not(.chart *)')
      .evaluateAll((all) => all.map((one) => [one.tagName, ...one.getAttributeNames()].join(' ')));
  expect(await elements(hostile!)).toEqual(await elements(plain!));
  const body = await hostile!.page.locator('body').innerText();
  expect([...placesOf(shown), `description ${shown}`].filter((place) => !body.includes(place))).toEqual([]);
  expect(body.replaceAll('\t', '')).not.toMatch(RAW_CONTROL);
  expect([await hostile!.page.title(), hostile!.complaints]).toEqual(['FAIL · 2 runs · relcheck', []]);
});

test("a passed run is folded, and its row's link opens it and draws its charts", async () => {
  const out = folderWith();
  for (const scenario of ['first', 'second']) store(out, { ...PASSING, plan: { scenario } });
  const { page, complaints } = await open(pageOf(out));
  expect(await page.locator('canvas').count()).toBe(0);
  await page.getByRole('link', { name: 'second' }).click();
  await page.locator('details:has(h2:text-is("second")) canvas').first().waitFor();
  expect([await page.locator('details[open]').count(), complaints]).toEqual([1, []]);
});

test('a million messages, half of them lost, make a small page', async () => {
  const out = folderWith();
  const { plan, ids, lanes, notes, ending } = historyOf({ wire: {}, held: {}, plan: { messages: 1e6 } });
  const writer = new HistoryWriter(makeRunFolder(out, 'million'), plan, ids);
  lanes.forEach((lane) => writer.lane(lane));
  notes.forEach((note) => writer.note(note));
  const accepted = new Uint32Array(1e6).map((_, n) => ids.addText(`order-${n}`));
  for (const id of accepted) {
    for (const kind of [EVENT.publish, EVENT.confirm, EVENT.hit]) writer.event(kind, id, 0);
    if (id % 2 === 0) for (const kind of [EVENT.deliver, EVENT.ack]) writer.event(kind, id, 1);
    if (id % 1000 === 0) await setImmediate();
  }
  const applied = accepted.filter((id) => id % 2 === 0);
  const listings = Object.entries({ accepted, applied }).map(([place, own]) => ({ place, name: '', ids: own }));
  writer.seal(listings as any, { ...ending, atMs: writer.nowMs });

  const path = pageOf(out);
  const { page, complaints } = await open(path);
  expect(await page.locator('.gist').innerText()).toBe('500,000 lost');
  expect(await coloursOn(section(page, 'Timeline'))).toEqual(solid(COLOURS.slice(0, 2)));
  // What makes it open at once.
  expect(statSync(path).size).toBeLessThan(200_000);
  expect([(await page.locator('*').count()) < 3000, complaints]).toEqual([true, []]);
});

test('a thousand failed runs with huge ids stay under 2 MB', () => {
  const out = folderWith();
  const [run] = storedReport([store(out, runFullOf('<'.repeat(100_000)))]).runs;
  const detail = storedDetail(run!, 1)!;
  const html = reportHtml(reportOf(Array(1200).fill(run)), () => ({
    ...detail,
    stories: Array(50).fill(detail.stories[0]),
  }));
  expect(Buffer.byteLength(html)).toBeLessThan(2_000_000);
  expect(html).toContain('1,200 runs');
});
