import { execFileSync } from 'node:child_process';
import puppeteer from 'puppeteer-core';
import { afterAll, onTestFinished } from 'vitest';

const PATIENCE_MS = 60_000;

/** Playwright drives only its own build of Firefox. Puppeteer drives Debian's, over WebDriver BiDi. */
const LAUNCH_OPTIONS = {
  Chromium: { browser: 'chrome', program: 'chromium', args: ['--no-sandbox', '--lang=en-GB'] },
  Firefox: {
    browser: 'firefox',
    program: 'firefox-esr',
    // So that its own services reach for nothing. Tests use 127.0.0.1.
    extraPrefsFirefox: { 'network.dns.disabled': true },
  },
};

export const BROWSERS = Object.keys(LAUNCH_OPTIONS);

const launched = new Map();

afterAll(() => Promise.all([...launched.values()].map(async (browser) => (await browser).close())));

function launch(name) {
  const { program, ...options } = LAUNCH_OPTIONS[name];
  const executablePath = execFileSync('which', [program], { encoding: 'utf8' }).trim();
  return puppeteer.launch({ ...options, executablePath, timeout: PATIENCE_MS });
}

/**
 * A Puppeteer page with cookies and caches of its own, closed when the test ends. Unlike Playwright's, it
 * keeps the browser's back-forward cache on.
 *
 * @example describe.each(BROWSERS)('in %s', (name) => test('...', async () => { const tab = await openTabIn(name); }));
 */
export async function openTabIn(name: string) {
  if (!launched.has(name)) launched.set(name, launch(name));
  const context = await (await launched.get(name)).createBrowserContext();
  onTestFinished(() => context.close());
  const tab = await context.newPage();
  tab.setDefaultTimeout(PATIENCE_MS);
  return tab;
}

/** Clicks, and waits for the page that it leads to. */
export async function follow(tab, selector: string): Promise<void> {
  await Promise.all([tab.waitForNavigation(), tab.click(selector)]);
}

export function textOf(tab, selector = 'body'): Promise<string | undefined> {
  return tab.evaluate((wanted) => document.querySelector(wanted)?.textContent, selector);
}
