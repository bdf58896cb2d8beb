import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { html, serveIntranet } from '../http/intranet.js';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { writeFiles } from '../support/folders.js';
import { startSite } from '../support/site.js';
import { eventually, expectAccessible, openTab } from './browser.js';
import { DESKTOP, MANUAL_PAGES, PASSWORD, PHONE, serveCompany } from './company.js';

let site;

beforeAll(async () => {
  site = await serveCompany();
  rmSync(join(site.share, 'gone.txt'));
});

const heading = (tab) => eventually(() => tab.locator('h1').textContent());
const link = (tab, name) => tab.getByRole('link', { name, exact: typeof name === 'string' });
const facet = (tab, name) => tab.locator('.facets section', { has: tab.getByRole('heading', { name }) });

async function open(path, query, options = {}) {
  const tab = await openTab({ viewport: DESKTOP, ...options });
  await tab.goto(site.link(path, query));
  return tab;
}

async function signIn(tab) {
  await tab.getByLabel('User name').fill('olga');
  await tab.getByLabel('Password').fill(PASSWORD);
  await tab.getByRole('button', { name: 'Sign in' }).click();
  await tab.getByRole('button', { name: 'Sign out' }).waitFor();
}

function isOnScreen(locator) {
  return eventually(async () => {
    const { width, height } = locator.page().viewportSize();
    const box = await locator.boundingBox();
    return box.x >= 0 && box.y >= 0 && box.x + box.width <= width && box.y + box.height <= height;
  }).toBe(true);
}

describe.each([true, false])('with JavaScript on: %s', (javaScriptEnabled) => {
  test('filters, the order and the page outlive a visit to a stored copy', async () => {
    const tab = await open('', {}, { javaScriptEnabled });
    await tab.getByLabel('Search query').fill('parking');
    await tab.keyboard.press('Enter');
    await heading(tab).toBe('34 results');
    await link(tab, 'Text 33').click();
    await link(tab, 'Newest').click();
    await link(tab, 'Page 2').click();
    await tab.waitForURL(/text=parking&filter=mime.*&how=tm&p=1$/);
    const results = tab.url();
    await link(tab, /^Stored text/)
      .first()
      .click();
    await link(tab, 'Next match').click();
    await link(tab, 'Back to results').click();
    await tab.waitForURL(results);
  });

  test('a stored copy opens at the found passage, and steps through all its matches', async () => {
    const tab = await open('', { text: 'boiler valve' }, { javaScriptEnabled });
    expect(await tab.locator('.facts b').textContent()).toBe('Page 62');
    await link(tab, /^Stored text/).click();
    const count = MANUAL_PAGES + 1;
    const expectMatch = async (number, page) => {
      await eventually(() => tab.locator('.matches span').textContent()).toBe(`${number} of ${count}`);
      await isOnScreen(tab.locator('mark.current'));
      expect(await link(tab, 'Open the original').getAttribute('href')).toMatch(new RegExp(`#page=${page}$`));
    };
    await expectMatch(62, 62);
    await link(tab, 'Previous match').click();
    await expectMatch(61, 61);
    // The first match is on another page of the copy.
    await tab.goto(
      site.link('document', { url: site.shareUrl('manual.pdf'), text: 'boiler valve', match: 70 }),
    );
    await link(tab, 'Next match').click();
    await expectMatch(count, MANUAL_PAGES);
    await link(tab, 'Next match').click();
    await expectMatch(1, 1);
  });

  test('the preview shows the passage and a picture of its page', async () => {
    const tab = await open('', { text: 'boiler valve | canoe' }, { javaScriptEnabled });
    const preview = tab.frameLocator('iframe');
    await link(tab, /^Preview of prices/).click();
    await preview.getByRole('cell', { name: '900' }).waitFor();
    await link(tab, /^Preview of manual/).click();
    await preview.getByText('Open the boiler valve slowly.').waitFor();
    const picture = preview.getByAltText('A picture of page 62');
    await eventually(() => picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(500);
    await link(preview, 'The whole text').click();
    await tab.waitForURL(/\/document\?/);
  });

  test('on a phone, a range of dates is chosen, seen and dropped', async () => {
    const tab = await open('', { text: 'parking', how: 'tm' }, { javaScriptEnabled, viewport: PHONE });
    await tab.getByRole('button', { name: 'Filters' }).click();
    await tab.getByLabel('From').fill('2020-01-01');
    await tab.getByLabel('To', { exact: true }).fill('2022-12-31');
    await tab.getByRole('button', { name: 'Apply' }).click();
    await heading(tab).toBe('3 results');
    expect(tab.url()).toContain('how=tm');
    const chosen = link(tab, /^Changed from 1 Jan 2020 until 31 Dec 2022/);
    await isOnScreen(chosen);
    await chosen.click();
    await heading(tab).toBe('34 results');
  });
});

describe('filters', () => {
  test('every year can be chosen, the newest first, and its results show that year', async () => {
    const tab = await open('', { text: 'parking space', filter: 'mime:text/plain' });
    const years = () => facet(tab, 'Year').locator('li span').allTextContents();
    expect(await years()).toEqual(Array.from({ length: 8 }, (_, back) => String(2024 - back)));
    await link(facet(tab, 'Year'), 'Show all').click();
    await eventually(years).toHaveLength(24);
    await link(tab, '2011 1').click();
    await heading(tab).toBe('1 result');
    expect(await tab.locator('.result time').textContent()).toBe('31 Dec 2011');
  });

  test('folders are walked down and up', async () => {
    const tab = await open('', { text: 'parking' });
    await link(tab, 'Заметки 33').click();
    await link(tab, 'Старые 9').click();
    await heading(tab).toBe('9 results');
    expect(await tab.locator('.chosen span').allTextContents()).toEqual(['Folder: Старые']);
    await link(tab, 'Заметки').click();
    await heading(tab).toBe('33 results');
    await link(tab, 'All folders').click();
    await heading(tab).toBe('34 results');
  });

  test('a corrected query that a filter empties gets one message, and a way out', async () => {
    const tab = await open('', { text: 'parknig', filter: 'mime:application/pdf' });
    await heading(tab).toBe('Nothing was found for “parking” with these filters');
    expect(await tab.locator('.summary').innerText()).toBe('Format: PDF');
    await link(tab, 'Search without filters').click();
    await heading(tab).toBe('34 results');
    await link(tab, 'parknig').click();
    await heading(tab).toBe('Nothing was found for “parknig”');
  });
});

describe('results', () => {
  test('copies and editions are folded under the newest', async () => {
    const tab = await open('', { text: 'положение об отпусках' });
    expect(await tab.locator('.result').count()).toBe(1);
    await tab.getByText('1 other edition').click();
    expect(await tab.locator('.editions li').innerText()).toContain('\\Кадры\\2019\\');
    await tab.getByText('1 copy').click();
    await tab.locator('.copies a').first().click();
    await heading(tab).toBe('Положение об отпусках');
  });

  test('a best bet, a row, a message and a file with only a name each say what they are', async () => {
    const tab = await open('', { text: 'checkout' });
    expect(await tab.locator('.result').first().innerText()).toMatch(/^Parking rules.*Recommended/s);
    await tab.goto(site.link('', { text: 'kayak' }));
    const resultOf = (title) => tab.locator('.result', { has: tab.getByRole('heading', { name: title }) });
    expect(await resultOf('Kayak repair').innerText()).toContain('status: open');
    expect(await resultOf('kayak.exe').innerText()).toContain('Found by its name');
    expect(await resultOf('Kayak trip').innerText()).toContain('Anna Petrova');
    await link(tab, 'Kayak trip').click();
    await tab.locator('.stored').getByText('leaves at nine').waitFor();
  });

  test('one found by meaning says so, and opens at its passage', async () => {
    const { url } = await startEmbeddingsServer();
    const files = { 'share/pay.html': html('Заработная плата', '<p>Выплачивается дважды в месяц.</p>') };
    const other = await serveIntranet(files, { Semantic: { Url: url, Model: 'test' } });
    const tab = await openTab();
    await tab.goto(`${other.url}/?text=salary`);
    await tab.getByText('Found by meaning').waitFor();
    await link(tab, 'Заработная плата').click();
    await tab.locator('.stored #match').waitFor({ state: 'attached' });
  });

  test("the copy button puts a share's path on the clipboard", async () => {
    const tab = await open('', { text: '"number 17"' }, { permissions: ['clipboard-read'] });
    await tab.getByRole('button', { name: 'Copy the path' }).click();
    expect(await tab.evaluate('navigator.clipboard.readText()')).toBe(
      '\\\\server\\share\\Заметки\\note-17.txt',
    );
  });

  test('a file that has gone offers its stored text, and a sheet is shown in rows', async () => {
    const tab = await open('', { text: 'zeppelin' });
    await link(tab, /^gone/).click();
    await link(tab, 'Read the stored text').click();
    await tab.getByText('Zeppelin hangar').waitFor();
    await tab.goto(site.link('document', { url: site.shareUrl('prices.csv') }));
    expect(await tab.getByRole('row').allInnerTexts()).toEqual([
      'Item\tPrice\tStock',
      'Canoe\t900\t2',
      'Paddle\t40\t12',
    ]);
  });
});

describe('the keyboard', () => {
  async function choose(tab, typed, name) {
    await tab.keyboard.press('/');
    await tab.keyboard.type(typed);
    const option = tab.getByRole('option', { name, exact: true });
    await option.waitFor();
    while ((await option.getAttribute('aria-selected')) !== 'true') await tab.keyboard.press('ArrowDown');
  }

  test('Escape brings back what was typed, and the arrow the suggestions', async () => {
    const tab = await open('help');
    await choose(tab, 'parking ru', 'Parking rules');
    await expectAccessible(tab);
    await tab.keyboard.press('Escape');
    expect([await tab.getByRole('combobox').inputValue(), await tab.getByRole('option').count()]).toEqual([
      'parking ru',
      0,
    ]);
    await tab.keyboard.press('ArrowDown');
    await tab.getByRole('listbox').waitFor();
  });

  test('text that is pasted over a choice is searched for', async () => {
    const tab = await open('help');
    await choose(tab, 'parking ru', 'Parking rules');
    await tab.keyboard.press('Control+a');
    await tab.keyboard.insertText('canoe');
    await tab.keyboard.press('Enter');
    await tab.waitForURL(/\/\?text=canoe$/);
  });

  test('a suggested heading opens at that heading', async () => {
    const tab = await open('help');
    await choose(tab, 'towing ch', 'Towing charges');
    await tab.keyboard.press('Enter');
    await isOnScreen(tab.getByRole('heading', { name: 'Towing charges' }));
  });

  test('"Skip to content" leads to the first result', async () => {
    const tab = await open('', { text: 'parking rules' });
    for (const key of ['Tab', 'Enter', 'Tab']) await tab.keyboard.press(key);
    expect(await tab.locator(':focus').textContent()).toBe('Parking rules');
  });
});

test('Russian is remembered, and errors speak it', async () => {
  const tab = await open('', { text: 'canoe' });
  await link(tab, 'Русский').click();
  await heading(tab).toBe('1 результат');
  for (const [path, query] of [
    ['', { text: 'canoe', p: 'first' }],
    ['', { text: 'a'.repeat(5000) }],
    ['file', { url: site.shareUrl('gone.txt') }],
    ['document', { url: site.shareUrl('absent.txt') }],
    ['nothing', {}],
  ]) {
    await tab.goto(site.link(path, query));
    expect(await tab.locator('.error').innerText()).not.toMatch(/[a-z]{2}/i);
  }
});

test('a guest is offered sign-in at a closed copy as at an absent one, and is then led to it', async () => {
  const tab = await open('document', { url: site.fileUrl('hr/absent.txt') });
  const absent = await tab.locator('main').innerText();
  await tab.goto(site.link('preview', { url: site.fileUrl('hr/pay.txt') }));
  await heading(tab).toBe('There is nothing here');
  await tab.goto(site.link('document', { url: site.fileUrl('hr/pay.txt') }));
  expect(await tab.locator('main').innerText()).toBe(absent);
  await link(tab.locator('main'), 'Sign in').click();
  await signIn(tab);
  await tab.locator('.stored').getByText('Salaries').waitFor();
});

test('signing in leads back to the search, which then finds more', async () => {
  const tab = await open('', { text: 'salaries' });
  await heading(tab).toContain('Nothing was found');
  await link(tab, 'Sign in').click();
  await signIn(tab);
  await heading(tab).toBe('1 result');
  await tab.getByRole('button', { name: 'Sign out' }).click();
  await link(tab, 'Sign in').waitFor();
});

test("another site cannot make an admin's browser start a run", async () => {
  const form = `<form method="post" action="${site.url}/admin/start"><button>Go</button></form>`;
  const other = await startSite({ '/': html('Other', form) });
  const tab = await open('login');
  await signIn(tab);
  await tab.goto(other.url('/'));
  await tab.getByRole('button').click();
  await tab.getByText('The form came from another site').waitFor();
});

test.each([
  ['light', DESKTOP, 'en'],
  ['dark', DESKTOP, 'ru'],
  ['light', PHONE, 'ru'],
  ['dark', PHONE, 'en'],
])('every page is accessible and fits the screen: %s, %o, %s', async (colorScheme, viewport, lang) => {
  const tab = await openTab({ colorScheme, viewport });
  for (const [path, query] of [
    ['login', {}],
    ['', {}],
    ['', { text: 'parknig permit' }],
    [
      '',
      { text: 'parking', filter: 'folder:"\\\\\\\\server\\\\share\\\\Заметки"', since: '2003-01-01', p: 1 },
    ],
    ['', { text: 'parking', more: 'year' }],
    ['', { text: 'отпуск | kayak' }],
    ['', { text: 'checkout' }],
    ['', { text: 'q'.repeat(80) }],
    ['', { text: 'parking', filter: 'lang:fr' }],
    ['document', { url: site.shareUrl('rules.html'), text: 'parking' }],
    ['document', { url: site.shareUrl('budget.xlsx') }],
    ['preview', { url: site.shareUrl('manual.pdf'), text: 'boiler' }],
    ['file', { url: site.shareUrl('gone.txt') }],
    ['help', {}],
    ['nothing', {}],
  ]) {
    await tab.goto(site.link(path, { ...query, lang }));
    await expectAccessible(tab);
    expect(await tab.evaluate('document.documentElement.scrollWidth'), tab.url()).toBe(viewport.width);
  }
});

test('an admin starts a run, sees it end, and has a file explained', async () => {
  const tab = await open('admin');
  await signIn(tab);
  writeFiles(site.share, { 'new.txt': 'Airship' });
  await tab.getByRole('button', { name: 'Update the index' }).click();
  await tab.getByText('The last run from this server ended').waitFor();
  expect(await tab.locator('.counts > div').first().textContent()).toBe('Added1');
  await tab.getByLabel('A URL or a path on disk').fill(`${site.share}/new.txt`);
  await tab.keyboard.press('Enter');
  expect(await tab.locator('.verdict .badge').textContent()).toBe('Indexed');
});
