import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { hashPassword } from '../../src/http/access/passwords.js';
import { html, manyFiles, SHARE, serveIntranet } from '../http/intranet.js';
import { startCli, startServer } from '../support/cli.js';
import { tempFolder, writeConfig } from '../support/folders.js';
import { openSite, page, redirect, startSite } from '../support/site.js';
import { walkAdminPath } from './admin-path.js';
import { BROWSERS } from './both-browsers.js';
import { eventually, expectAccessible, openTab } from './browser.js';

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
const PAGES = numbers(26).map((number) => `/page-${number}`);
const DEAD = numbers(132).map((number) => `/dead-${number}`);
const REPORT = 'Отчёты/Итоги года.txt';

let wiki;
let site;

beforeAll(async () => {
  wiki = await openSite({
    '/': page('Welcome', ...PAGES, ...DEAD, '/old'),
    '/old': redirect('/moved'),
    ...Object.fromEntries(PAGES.map((path) => [path, page(`Topic ${path}`, '/gone')])),
  });
  const files = {
    [`share/${REPORT}`]: 'Выручка выросла',
    'share/Архив/Итоги года.txt': 'Выручка упала',
    ...Object.fromEntries(
      numbers(30).map((number) => [`share/Битые/№${number}.docx`, `PK\x03\x04 cut ${number}`]),
    ),
    ...manyFiles('share/notes', 12, 'Parking permit'),
    'www/index.html': page('Home', 'about.html', 'help/', 'нет.html'),
    'www/about.html': page('About', '/нет.html#top'),
    'www/help/index.html': html('Help', 'Nothing here'),
  };
  site = await serveIntranet(files, {
    IndexedArea: [
      { ...SHARE, DisplayPrefix: '\\\\files\\share\\', Schedule: '0 3 29 2 *' },
      { Name: 'wiki', HttpPrefix: wiki.url('/') },
      { Name: 'www', FilePrefix: 'www', HttpPrefix: 'https://www.example.test/', Access: 'Everyone' },
    ],
  });
  for (const path of PAGES.slice(0, 10)) wiki.routes[path] = { status: 500 };
  await runIndex(site.config, {});
});

afterAll(() => wiki.close());

async function openAdmin(query = {}, options = {}) {
  const tab = await openTab({ extraHTTPHeaders: site.admin, ...options });
  await tab.goto(`${site.url}/admin?${new URLSearchParams(query)}`);
  return tab;
}

async function download(tab, section) {
  const [file] = await Promise.all([tab.waitForEvent('download'), tab.click(`${section} .export`)]);
  return readFileSync(await file.path(), 'utf8')
    .trimEnd()
    .split('\r\n');
}

test.each(BROWSERS)('an admin runs one area, has a file explained, and cures bad searches in %s', (name) =>
  walkAdminPath(name),
);

test('long lists have totals and pages, and their CSV files have everything', async () => {
  const tab = await openAdmin({ view: 'problems' });
  await tab.click('#failed-corrupt summary, #skipped-corrupt summary');
  const corrupt = tab.locator('details[id$=corrupt]');
  expect(await corrupt.innerText()).toContain('1–20 of 30');
  await corrupt.locator('[rel=next]').click();
  await eventually(() => corrupt.innerText()).toContain('21–30 of 30');
  expect(await corrupt.locator('li').count()).toBe(10);

  expect(await tab.innerText('#broken-links .total')).toBe('135');
  await tab.goto(`${site.url}/admin?view=problems&list=broken-links&p=6`);
  const last = await tab.innerText('#broken-links');
  expect(last).toContain('121–135 of 135');
  expect(last).toContain('Pages that link to it: 26');
  expect(last).toMatch(/нет\.html\s+the file does not exist\s+Pages that link to it: 2/);

  const rows = await download(tab, '#broken-links');
  expect(rows).toHaveLength(1 + 132 + 26 + 1 + 2);
  expect(rows.find((row) => row.includes('/moved'))).toContain(`"${wiki.url('/')}","${wiki.url('/old')}"`);
});

test('a Russian CSV file has readable paths, Russian reasons and semicolons', async () => {
  const rows = await download(await openAdmin({ view: 'problems', lang: 'ru' }), '#failed');
  expect(rows[0]).toMatch(/^\ufeff"адрес";"состояние";/);
  expect(rows.find((row) => row.includes('/Битые/№7.docx'))).toContain(';"файл повреждён или обрезан";');
});

test('pages that keep an older copy count as failed, once and the same everywhere', async () => {
  const tab = await openAdmin();
  const failed = await tab.locator('dt:text-is("Failed") + dd').allInnerTexts();
  const [total, share, ofWiki, www] = failed.map(Number);
  expect([failed.length, ofWiki, total]).toEqual([4, 134 + 10, share + ofWiki + www]);
  await tab.goto(`${site.url}/admin?view=problems`);
  expect(await tab.innerText('#failed .total')).toBe(String(total));
});

test('each area shows its source, schedule and last run', async () => {
  const area = await (await openAdmin()).innerText('.areas li');
  expect(area).toContain(`Folder · ${join(site.folder, 'share')}`);
  expect(area).toMatch(/0 3 29 2 \*\s+29 Feb.*Last run\s+Complete/s);
});

test('a file is explained however its path is spelled', async () => {
  const tab = await openAdmin();
  const explain = async (typed) => {
    await tab.goto(`${site.url}/admin?${new URLSearchParams({ url: typed })}`);
    return tab.innerText('#explain');
  };
  for (const typed of [
    '"\\\\files\\share\\Отчёты\\Итоги года.txt"',
    `file://files/share/${REPORT}`,
    `file://///files/share/${REPORT}`,
    `smb://files/share/${encodeURI(REPORT)}`,
    '\\\\FILES\\Share\\отчёты\\ИТОГИ ГОДА.TXT',
    join(site.folder, 'SHARE', REPORT),
  ]) {
    expect(await explain(typed), typed).toMatch(
      /Indexed it is in the index.*share\/Отчёты\/Итоги года\.txt/s,
    );
  }
  expect(await explain('итоги года.txt')).toMatch(/Indexed.*Other files of this name\s+1/s);
  expect(await explain('\\\\files\\share\\a.mbox?message=ab12')).toContain(
    `${site.fileUrl('share/a.mbox')}?message=ab12`,
  );
  expect(await explain('file://elsewhere/share/a.docx')).toContain('outside every area');
  expect(await explain('ftp://files/a.docx')).toContain('neither a URL nor a path');
});

test('one search counts once, and a corrected or relaxed one as finding nothing', async () => {
  const tab = await openAdmin();
  const search = (query) => tab.goto(`${site.url}/?${new URLSearchParams(query)}`);
  for (const more of [{}, { p: 1 }, { how: 'tm' }, { filter: 'area:share' }, {}]) {
    await search({ text: 'parking', ...more });
  }
  await search({ text: 'parknig' });
  await search({ text: 'parking выручка' });
  await tab.goto(`${site.url}/admin?view=queries`);
  expect(await tab.locator('#top li:has(.query:text-is("parking")) span').innerText()).toBe('1');
  expect(await tab.locator('#missed .query').allInnerTexts()).toEqual(['parking выручка', 'parknig']);
});

test('a query is listed until someone opens one of its results', async () => {
  const tab = await openAdmin();
  await tab.goto(`${site.url}/?text=Выручка`);
  const admin = await openAdmin({ view: 'queries' });
  const unopened = () => admin.reload().then(() => admin.locator('#unopened .query').allInnerTexts());
  expect(await unopened()).toContain('выручка');
  await tab.locator('main a[href*="document?"]').first().click();
  await eventually(unopened).not.toContain('выручка');
});

test('counts move during a run, and one that is killed shows as stopped', async () => {
  const slow = await startSite({ '/': page('Home', '/next'), '/next': page('Next') });
  const cwd = tempFolder({ 'share/a.txt': 'Memo' });
  const Users = { Name: 'olga', PasswordHash: await hashPassword('open sesame'), Groups: ['admin'] };
  writeConfig(cwd, { IndexedArea: { HttpPrefix: slow.url('/') }, Workers: 1, Server: { Users } });
  await startCli(['index'], { cwd }).ended;
  slow.routes['/'] = page('Home', '/next', '/new', '/hanging');
  slow.routes['/hanging'] = () => new Promise(() => {});
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  slow.routes['/new'] = () => released.then(() => page('New'));

  const server = await startServer({ cwd });
  const authorization = `Basic ${btoa('olga:open sesame')}`;
  const tab = await openTab({ extraHTTPHeaders: { authorization } });
  await tab.goto(`${server.url}/admin`);
  await tab.getByRole('button', { name: 'Update the index' }).click();
  await eventually(() => tab.innerText('.areas')).toMatch(/Running.*Checked: /s);
  release();
  await eventually(() => tab.innerText('#figures dd')).toBe('3');

  await server.stop('SIGKILL');
  await tab.getByText('The server does not answer').waitFor();
  expect(await tab.locator('#run').isVisible()).toBe(false);
  const next = await startServer({ cwd });
  await tab.goto(`${next.url}/admin`);
  await eventually(() => tab.innerText('.areas .badge')).toBe('Stopped');

  const byHand = startCli(['index'], { cwd });
  await eventually(() => tab.reload().then(() => tab.innerText('main'))).toContain('started elsewhere');
  await byHand.stop('SIGKILL');
  await eventually(() => tab.innerText('.areas .badge')).toBe('Stopped');
  await next.stop();
});

test.each([
  ['light', 1280, 'en'],
  ['dark', 1280, 'ru'],
  ['light', 320, 'ru'],
  ['dark', 320, 'en'],
])(
  'the admin is accessible, fits the screen and speaks one language: %s, %i px, %s',
  async (colorScheme, width, lang) => {
    await site.post('/admin/synonym', { text: 'стоянка', synonym: 'parking' }, site.admin);
    const tab = await openAdmin({}, { colorScheme, viewport: { width, height: 800 } });
    const views = {
      overview: { url: wiki.url('/page-1'), user: 'никто' },
      problems: { view: 'problems', list: 'failed-server-error' },
      queries: { view: 'queries', refused: 'not-indexed' },
    };
    for (const [name, query] of Object.entries(views)) {
      await tab.goto(`${site.url}/admin?${new URLSearchParams({ ...query, lang })}`);
      await expectAccessible(tab);
      expect(await tab.evaluate('document.documentElement.scrollWidth'), name).toBe(width);
      if (lang === 'ru') expect(await tab.innerText('main'), name).not.toMatch(/\b[a-z]+ [a-z]+ [a-z]+\b/i);
    }
  },
);
