import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseConfig } from '../../config/load.js';
import { backUp } from '../../indexers/upkeep/backup.js';
import { hide, openSearcher, runIndex, unhide } from '../../src/index.js';
import { runCli, runJson } from '../support/cli.js';
import { namesFound } from '../support/closed-text.js';
import { makeConfig, tempFolder } from '../support/folders.js';
import { testHiding } from '../support/hiding.js';
import { html, SHARE, send, serveIntranet } from './intranet.js';

const FILES = { 'share/a.txt': 'memo one', 'share/<b>.txt': 'memo two' };

testHiding(() => ({}));

test('an admin hides a document beside Explain, sees it listed, and shows it again', async () => {
  const site = await serveIntranet(FILES);
  const total = async () => (await site.get('/search', { text: 'memo' })).json().total;
  const form = { url: join(site.folder, 'share/<b>.txt') };
  expect((await site.post('/admin/hide', form)).status).toBe(401);
  expect((await site.post('/admin/hide', form, { ...site.admin, origin: 'https://other.test' })).status).toBe(
    403,
  );
  expect(await total()).toBe(2);

  expect((await site.post('/admin/hide', form, site.admin)).status).toBe(303);
  expect(await total()).toBe(1);
  const { text } = await site.get('/admin', form, site.admin);
  expect(text).toMatch(/Hidden from everyone.*share\/&lt;b&gt;\.txt/s);
  expect(text).toContain('it is hidden from everyone by');

  await site.post('/admin/unhide', { url: site.fileUrl('share/<b>.txt') }, site.admin);
  expect(await total()).toBe(2);

  const { headers } = await site.post('/admin/hide', { url: `${form.url}x` }, site.admin);
  const warning = await send(new URL(headers.location, site.url).href, { headers: site.admin });
  expect(warning.text).toContain('Check the spelling');
});

test('a backup hides what its index hid, also after a write that a crash cut short', async () => {
  const { config, folder } = await serveIntranet(FILES);
  appendFileSync(join(config.indexDir, 'hidden.jsonl'), '{"url":"file:///');
  await hide(config, join(folder, 'share/a.txt'));
  const backup = await backUp(config, join(folder, 'backup'));
  const searcher = await openSearcher({ ...config, indexDir: backup.folder });
  expect((await searcher.search({ text: 'memo' }, 'all')).total).toBe(1);
  await searcher.close();
});

test('a list that cannot be read shows nothing', async () => {
  const site = await serveIntranet(FILES);
  const list = join(site.config.indexDir, 'hidden.jsonl');
  mkdirSync(list);
  expect((await site.get('/search', { text: 'memo' })).status).toBe(503);
  rmSync(list, { recursive: true });
  expect((await site.get('/search', { text: 'memo' })).status).toBe(200);
});

test('a name under which nothing is indexed is hidden with a warning', async () => {
  const { folder: cwd } = await serveIntranet(FILES);
  expect(await runCli(['hide', 'share/aa.txt'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Check the spelling'),
  });
  expect(await runCli(['hide', 'share'], { cwd })).toMatchObject({ status: 0, stderr: '' });
  expect((await runCli(['hide'], { cwd })).status).toBe(2);
});

test('a path in another letter case hides what Windows would open by it', async () => {
  const site = await serveIntranet(
    {
      'share/Кадры/Pay.txt': 'memo one',
      'share/Кадры/Old/a.txt': 'memo two',
      'share/Кадры.txt': 'memo three',
    },
    { IndexedArea: { FilePrefix: 'share', DisplayPrefix: '\\\\files\\docs\\', Access: 'Everyone' } },
  );
  const total = async () => (await site.get('/search', { text: 'memo' })).json().total;
  for (const [path, left] of [
    ['кадры/PAY.TXT', 2],
    ['КАДРЫ', 1],
    ['кадры/old/', 2],
  ] as const) {
    const typed = `//FILES/docs/${path}`.replaceAll('/', '\\');
    await hide(site.config, typed);
    expect(await total(), typed).toBe(left);
    await unhide(site.config, typed);
    expect(await total(), typed).toBe(3);
  }
});

test('a server that still has its old IndexDir obeys a hide under the new one', async () => {
  const site = await serveIntranet(FILES);
  await site.reload({ IndexDir: 'moved' });
  await runJson(['hide', 'share/a.txt'], { cwd: site.folder });
  const total = async () => (await site.get('/search', { text: 'memo' })).json().total;
  await expect.poll(total, { timeout: 30_000 }).toBe(1);
});

test('a copy of an earlier config opens nothing in a restored backup', async () => {
  const folder = tempFolder(FILES);
  const configure = (Access) => makeConfig({ IndexedArea: { FilePrefix: 'share', Access } }, folder);
  await runIndex(await configure('Everyone'));
  const closed = await configure('hr');
  await runIndex(closed);
  const backup = await backUp(closed, join(folder, 'backup'));
  expect(await namesFound({ ...(await configure('Everyone')), indexDir: backup.folder }, [])).toEqual([]);
});

test('a restored backup gives no link text of a page that was excluded since', async () => {
  const site = await serveIntranet({
    'share/b.html': html('Two', 'memo'),
    'share/plan.html': html('Plan', '<a href="b.html">layoffs</a>'),
  });
  const { folder } = await backUp(site.config, join(site.folder, 'backup'));
  const totalWith = async (area) => {
    const settings = JSON.stringify({ IndexDir: folder, IndexedArea: area });
    const searcher = await openSearcher(await parseConfig(settings, site.config.file));
    return searcher
      .search({ text: 'anchor:layoffs' })
      .then(({ total }) => total)
      .finally(() => searcher.close());
  };
  expect(await totalWith(SHARE)).toBe(1);
  expect(await totalWith({ ...SHARE, Exclude: 'plan.*' })).toBe(0);
});
