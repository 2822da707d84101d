import { pathToFileURL } from 'node:url';
import { type Browser, type BrowserContextOptions, chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import which from 'which';

const OFFLINE = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

/** One real Chromium for the tests of a file. Gives a function that opens a file in it, with no network. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: which.sync('chromium'), args: ['--disable-gpu', ...OFFLINE] });
  });
  afterAll(() => browser.close());

  return async function open(path: string, options: BrowserContextOptions = {}) {
    const page = await browser.newPage({ offline: true, ...options });
    onTestFinished(() => page.close());
    page.setDefaultTimeout(120_000);
    const url = pathToFileURL(path).href;
    /** Errors, breaches of the page's policy, and requests for anything but the page itself. */
    const complaints: string[] = [];
    page.on('pageerror', ({ message }) => complaints.push(message));
    page.on('console', (message) => complaints.push(message.text()));
    page.on('request', (request) => request.url() === url || complaints.push(request.url()));
    await page.goto(url);
    return { page, complaints };
  };
}
