import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openSite } from '../support/site.js';
import { eventually, expectAccessible, openTab } from './browser.js';
import { DESKTOP, PHONE, serveCompany, widgetPage } from './company.js';

let site;
let wiki;

beforeAll(async () => {
  [site, wiki] = await Promise.all([serveCompany(), openSite()]);
  await site.reload({ Server: { ...site.Server, CorsOrigins: wiki.origin } });
  for (const language of ['en', 'ru']) wiki.routes[`/${language}`] = widgetPage(site.url, language);
});

afterAll(() => wiki.close());

async function openWiki(language = 'en', options = {}) {
  const tab = await openTab(options);
  await tab.goto(wiki.url(`/${language}`));
  return tab;
}

async function search(tab, text) {
  await tab.getByRole('combobox').fill(text);
  await tab.keyboard.press('Enter');
}

const status = (tab) => eventually(() => tab.getByRole('status').innerText());

test('it is under 15 KB gzipped, with its styles and both languages', async () => {
  expect(gzipSync((await site.get('/widget.js')).bytes).length).toBeLessThan(15_000);
});

test('it suggests, searches and opens a result by keyboard, and the link carries the query', async () => {
  const tab = await openWiki();
  await tab.getByRole('combobox').pressSequentially('parking ru');
  await tab.getByRole('option', { name: 'Parking rules', exact: true }).waitFor();
  await expectAccessible(tab);
  await search(tab, 'parking permit');
  await status(tab).toMatch(/^34 results\s+Few documents have all the words/);
  await tab.getByText('Missing: permit').first().waitFor();
  await tab.getByRole('button', { name: 'Show more' }).click();
  await eventually(() => tab.getByRole('listitem').count()).toBe(20);
  await tab.keyboard.press('Escape');
  expect(await tab.getByRole('listitem').count()).toBe(0);

  await tab.keyboard.press('Enter');
  await status(tab).toContain('34 results');
  await tab.keyboard.press('ArrowDown');
  await tab.keyboard.press('Enter');
  await eventually(() => tab.locator('.stored p:has(#match)').innerText()).toBe('A parking permit is free.');
});

test('a correction can be declined, and markup stays text', async () => {
  const tab = await openWiki();
  await search(tab, 'parknig');
  await status(tab).toContain('Showing results for parking');
  await tab.getByRole('button', { name: 'parknig' }).click();
  await status(tab).toBe('Nothing was found for “parknig”');
  await search(tab, 'button');
  await status(tab).toBe('1 result');
  expect(await tab.getByRole('listitem').textContent()).toMatch(
    /^Using <dialog>.*<button>checkout<\/button>$/,
  );
});

test('while the server hangs it says so, shows no old results, and gives up in the end', async () => {
  const tab = await openWiki('ru');
  await tab.clock.install();
  await search(tab, 'a'.repeat(5000));
  await status(tab).toBe('Запрос слишком длинный. Сократите его.');
  await search(tab, 'canoe');
  await status(tab).toBe('1 результат');
  await tab.route(/\/search\?/, () => {});
  await search(tab, 'parking');
  await status(tab).toBe('Идёт поиск…');
  expect(await tab.getByRole('listitem').count()).toBe(0);
  await tab.clock.fastForward('01:00');
  await status(tab).toBe('Поиск сейчас недоступен');
});

test('a site that is not listed gets no results', async () => {
  const other = await openSite({ '/': widgetPage(site.url, 'en') });
  const tab = await openTab();
  await tab.goto(other.url('/'));
  await search(tab, 'parking');
  await status(tab).toContain('not available');
  await other.close();
});

test.each([
  ['light', DESKTOP, 'en'],
  ['dark', DESKTOP, 'ru'],
  ['light', PHONE, 'ru'],
  ['dark', PHONE, 'en'],
])(
  'it drops out of a low dark header and moves nothing: %s, %o, %s',
  async (colorScheme, viewport, language) => {
    const tab = await openWiki(language, { colorScheme, viewport });
    const before = await tab.locator('main').boundingBox();
    await search(tab, 'parknig permit');
    await tab.getByRole('listitem').first().click({ trial: true });
    await expectAccessible(tab);
    const { x, y, width, height } = await tab.locator('.panel').boundingBox();
    expect([x >= 0, x + width <= viewport.width, y + height <= viewport.height]).toEqual([true, true, true]);
    expect(await tab.locator('main').boundingBox()).toEqual(before);
    await tab.mouse.click(1, 1);
    expect(await tab.locator('.panel').isVisible()).toBe(false);
  },
);
