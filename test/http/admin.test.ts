import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'cheerio';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { backUp } from '../../indexers/upkeep/backup.js';
import { closeQueries, reportQueries, saveQueries } from '../../src/http/admin/query-store.js';
import { followSchedule } from '../../src/http/admin/schedule.js';
import { openSearcher } from '../../src/search/searcher.js';
import { tempFolder, writeFiles } from '../support/folders.js';
import { openSite, page } from '../support/site.js';
import { manyFiles, SHARE, serveIntranet } from './intranet.js';

const DAY = 24 * 60 * 60 * 1000;
const PATIENTLY = { timeout: 90_000, interval: 250 };

let wiki;
let site;
const admin = async (query = {}) => load((await site.get('/admin', query, site.admin)).text);
const csv = async (name) => (await site.get(`/admin/${name}.csv`, {}, site.admin)).text;
const total = async (text) => (await site.get('/search', { text })).json().total;
const runEnds = () =>
  expect.poll(async () => (await site.get('/admin/progress', {}, site.admin)).status, PATIENTLY).toBe(204);

beforeAll(async () => {
  wiki = await openSite({ '/': page('Welcome', '/gone', '/slow'), '/slow': page('Slow') });
  site = await serveIntranet(
    { 'share/cut.docx': 'PK\x03\x04 cut short', ...manyFiles('share/notes', 24, 'Parking') },
    { IndexedArea: [SHARE, { Name: 'wiki', HttpPrefix: wiki.url('/') }] },
  );
});

afterAll(() => wiki.close());
afterEach(() => vi.useRealTimers());

test("the overview has each area's counts and last run, and explains any URL", async () => {
  const $ = await admin({ url: wiki.url('/gone') });
  expect($('.areas li:contains("wiki") .number').first().text()).toBe('2');
  expect($('.areas .badge').text()).toBe('CompleteComplete');
  expect($('.verdict').text()).toContain('404');
  expect($('.details').text()).toContain(`Linked from${wiki.url('/')}`);
});

test('problems are listed by cause, and broken links with the pages that hold them', async () => {
  const $ = await admin({ view: 'problems' });
  expect($('details').text()).toContain('cut.docx');
  expect($('section').last().text()).toContain(`Linked from ${wiki.url('/')}`);
  expect(await csv('failures')).toContain('cut.docx');
  expect(await csv('broken-links')).toMatch(/\/gone",".*404.*","http/);
});

test('queries are counted once whatever their case or page, and stay text in a spreadsheet', async () => {
  for (const query of [
    { text: 'Parking' },
    { text: ' parking ' },
    { text: 'parking', p: 1 },
    { text: '=qqq(7777)' },
  ]) {
    await site.get('/search', query);
  }
  const $ = await admin({ view: 'queries' });
  expect($('.ranking.top li').first().text()).toMatch(/parking\s*2/);
  expect($('.ranking.missed .query').text()).toBe('=qqq(7777)');
  expect(await csv('no-results')).toBe(`\ufeff"query","searches","with no results"\r\n"'=qqq(7777)",1,1\r\n`);
});

test('an opened result counts only for a search that the same caller has made', async () => {
  const unopened = async () => (await admin({ view: 'queries' }))('#unopened .query').text();
  await site.get('/search', { text: 'welcome', opens: 'yes' });
  await site.get('/search', { text: 'slow', opens: 'yes', log: 'no' });
  await site.post('/opened?text=welcome', {}, { 'user-agent': 'another' });
  expect(await unopened()).toBe('welcome');
  expect((await site.post('/opened?text=welcome')).status).toBe(204);
  expect(await unopened()).toBe('');
});

test('a synonym outranks the correction of its word', async () => {
  expect((await site.get('/search', { text: 'parkong' })).json().correction.applied).toBe(true);
  await site.post('/admin/synonym', { text: 'parkong', synonym: 'welcome' }, site.admin);
  expect((await site.get('/search', { text: 'parkong' })).json().results).toMatchObject([
    { url: wiki.url('/') },
  ]);
});

test('only an admin adds synonyms, and a backup has them', async () => {
  const form = { text: 'Garage', synonym: 'car park, parking' };
  expect((await site.post('/admin/synonym', form)).status).toBe(401);
  expect((await site.post('/admin/synonym', { ...form, synonym: ' ,' }, site.admin)).json().error.code).toBe(
    'no-words',
  );
  await site.post('/admin/synonym', form, site.admin);
  await site.reload();
  expect(await total('garage')).toBe(24);
  const { folder } = await backUp(site.config, join(tempFolder(), 'backup'));
  const restored = await openSearcher({ ...site.config, indexDir: folder });
  expect((await restored.search({ text: 'garage' })).total).toBe(24);
  await restored.close();
});

test('the query log keeps no address, and nothing while it is switched off', async () => {
  await site.reload({ Server: { QueryLog: { Enabled: false } } });
  await total('unlogged');
  await site.reload();
  expect(await csv('queries')).not.toContain('unlogged');
  const files = ['', '-wal'].map((ending) => join(site.config.indexDir, `queries.sqlite${ending}`));
  const stored = files
    .filter(existsSync)
    .map((file) => readFileSync(file, 'latin1'))
    .join();
  expect(stored).toContain('parking');
  expect(stored).not.toContain('127.0.0.1');
});

test('queries older than the retention time are deleted', () => {
  const file = join(tempFolder(), 'queries.sqlite');
  const now = Date.now();
  for (const [text, daysAgo] of [
    ['old', 12],
    ['recent', 5],
    ['new', 0],
  ]) {
    vi.setSystemTime(now - daysAgo * DAY);
    saveQueries(file, new Map([[text, { searches: 1, misses: 0 }]]), 10);
  }
  expect(reportQueries(file, 30, 10).top.map(({ text }) => text)).toEqual(['new', 'recent']);
  closeQueries();
});

test('past 100,000 different queries in a day, searches are only counted', () => {
  const file = join(tempFolder(), 'queries.sqlite');
  const flood = Array.from({ length: 100_000 }, (_, index) => [`query ${index}`, { searches: 1, misses: 0 }]);
  saveQueries(file, new Map(flood), 10);
  saveQueries(file, new Map([['late', { searches: 5, misses: 5 }]]), 10);
  expect(reportQueries(file, 1, 1)).toMatchObject({ days: [{ searches: 100_005 }], missed: [] });
  closeQueries();
});

test('a run started from the page shows its progress, and can be stopped', async () => {
  const reached = new Promise((resolve) => {
    wiki.routes['/slow'] = () => void resolve() || new Promise(() => {});
  });
  await site.post('/admin/start', {}, site.admin);
  await reached;
  expect((await admin())('#run progress')).toHaveLength(1);
  await site.post('/admin/stop', {}, site.admin);
  await runEnds();
  expect((await admin())('.areas li:contains("wiki") .badge').text()).toBe('Stopped');
  wiki.routes['/slow'] = page('Slow');
});

test('a mass removal waits until it is confirmed on the page', async () => {
  rmSync(join(site.folder, 'share/notes'), { recursive: true });
  writeFiles(site.folder, { 'share/new.txt': 'Zeppelin' });
  await site.post('/admin/start', {}, site.admin);
  await runEnds();
  await expect.poll(() => total('zeppelin'), PATIENTLY).toBe(1);
  expect(await total('parking')).toBe(24);
  const form = (await admin())('form:has(button[value=confirm-removal])');
  expect(form.find('button').text()).toBe('Confirm the removal: share, 24');
  const fields = Object.fromEntries(
    form
      .find('[name]')
      .toArray()
      .map(({ attribs }) => [attribs.name, attribs.value]),
  );
  await site.post('/admin/start', fields, site.admin);
  await runEnds();
  await expect.poll(() => total('parking'), PATIENTLY).toBe(0);
});

test('scheduled runs go on after the clock jumps a year ahead and back', async () => {
  await import('croner');
  vi.useFakeTimers({
    now: new Date('2027-01-01T10:00:30'),
    toFake: ['Date', 'setInterval', 'clearInterval'],
  });
  const onDue = vi.fn();
  const stop = followSchedule(() => ['* * * * *'], onDue);
  async function runsAfter(seconds, count) {
    await vi.advanceTimersByTimeAsync(seconds * 1000);
    await vi.dynamicImportSettled();
    expect(onDue).toHaveBeenCalledTimes(count);
  }

  await runsAfter(60, 1);
  vi.setSystemTime(Date.now() + 365 * DAY);
  await runsAfter(5, 2);
  vi.setSystemTime(Date.now() - 365 * DAY);
  await runsAfter(5, 2);
  await runsAfter(60, 3);
  stop();
});
