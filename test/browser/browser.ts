import { execFileSync } from 'node:child_process';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

const PATIENCE_MS = 60_000;

let browser;

beforeAll(async () => {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath });
});

afterAll(() => browser?.close());

/** A tab of its own. The test fails if a script does, the CSP blocks something, or another host is asked. */
export async function openTab(options = {}) {
  const context = await browser.newContext({ locale: 'en-GB', ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  await context.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => {
      faults.push(`asked for ${route.request().url()}`);
      return route.abort();
    },
  );
  const tab = await context.newPage();
  tab.on('pageerror', (error) => faults.push(error.message));
  tab.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return tab;
}

/** A frame is not entered: give it as a page of its own. */
export async function expectAccessible(tab) {
  await tab.evaluate(axe.source);
  const { violations } = await tab.evaluate('axe.run({ preload: false, iframes: false })');
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${tab.url()} ${id}: ${html}`));
  expect.soft(found).toEqual([]);
}

export function eventually(read) {
  return expect.poll(read, { timeout: PATIENCE_MS });
}
