// What most people do, in each browser that they may have.
import { beforeAll, describe, expect, test } from 'vitest';
import { startSite } from '../support/site.js';
import { BROWSERS, follow, openTabIn, textOf } from './both-browsers.js';
import { DESKTOP, PHONE, serveCompany, widgetPage } from './company.js';

const PATIENCE = { timeout: 60_000 };

let site;

beforeAll(async () => {
  site = await serveCompany();
});

describe.each(BROWSERS)('in %s', (browser) => {
  test('a search is previewed, read at its passage, and returned to', async () => {
    const tab = await openTabIn(browser);
    await tab.setViewport(DESKTOP);
    await tab.goto(site.url);
    await tab.type('[name=text]', 'boiler valve');
    await follow(tab, '.search-box button');
    await tab.waitForFunction(() => frames.preview?.document.querySelector('.picture')?.naturalWidth > 0);
    await follow(tab, '.switch a:last-child');
    const results = tab.url();
    await follow(tab, '.facts a');
    await tab.click('.matches .next');
    expect(await textOf(tab, '.matches span')).toBe('63 of 71');
    await follow(tab, '.back');
    expect(tab.url()).toBe(results);
  });

  test('on a phone a folder is chosen, and a suggestion opened by keyboard', async () => {
    const tab = await openTabIn(browser);
    await tab.setViewport(PHONE);
    await tab.goto(site.link('', { text: 'parking' }));
    await tab.click('.to-facets');
    await follow(tab, '.facets a[title]');
    expect(await textOf(tab, '.chosen span')).toMatch(/: Заметки$/);
    await tab.keyboard.press('/');
    await tab.keyboard.type('towing charges ');
    await tab.waitForFunction(() => document.querySelector('.suggestions li:only-child.title'));
    await tab.keyboard.press('ArrowDown');
    await Promise.all([tab.waitForNavigation(), tab.keyboard.press('Enter')]);
    expect(await textOf(tab, 'h2:has(#match)')).toBe('Towing charges');
  });

  test('the widget searches under a strict policy, and opens a result', async () => {
    const wiki = await startSite({ '/': widgetPage(site.url, 'en') });
    await site.reload({ Server: { ...site.Server, CorsOrigins: wiki.origin } });
    const tab = await openTabIn(browser);
    await tab.goto(wiki.url('/'));
    await (await tab.waitForSelector('>>> input')).type('permit\n');
    // Unless it waits for something visible, Puppeteer watches the document, and misses changes in a shadow root.
    const result = await tab.waitForSelector('>>> ol a', { visible: true });
    expect(await tab.$eval('>>> .panel', (panel) => getComputedStyle(panel).borderRadius)).toBe('12px');
    await Promise.all([tab.waitForNavigation(), result.click()]);
    await expect.poll(() => textOf(tab, 'mark.current'), PATIENCE).toMatch(/^permit/i);
  });
});
