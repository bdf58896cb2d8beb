import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { hide, listHidden, openSearcher, runIndex, unhide } from '../../src/index.js';
import { html, SHARE, serveIntranet } from '../http/intranet.js';
import { runCli, runJson, startServer } from './cli.js';
import { makeConfig, tempFolder } from './folders.js';
import { page, startSite } from './site.js';

const FILES = {
  'share/open.txt': 'memo for all',
  'share/pay.html': html('Salaries of directors', 'memo zarplata'),
  'share/Черновики/plan.txt': 'memo merger',
  'share/Черновики 2/note.txt': 'memo of a neighbour',
};

/** The promised time, for a server that has just read the list. */
const untilObeyed = (settings) => sleep(settings.Engine ? 2000 : 0);

async function namesFound(url) {
  const { results } = await (await fetch(`${url}/search?text=memo&copies=all`)).json();
  return results.map((result) => result.url.split('/').at(-1)).sort();
}

/** What holds for `yserver hide` and for a new `Exclude` on either engine. */
export function testHiding(newSettings: () => object): void {
  test('hide takes a file and a folder out of every answer of two servers, while an indexer has the lock', async () => {
    const settings = newSettings();
    const site = await serveIntranet(FILES, settings);
    const cwd = site.folder;
    const second = await startServer({ cwd });
    const url = site.fileUrl('share/pay.html');
    const answers = async () => ({
      found: [await namesFound(site.url), await namesFound(second.url)],
      suggested: (await site.get('/suggest', { text: 'salar' })).json().suggestions.length > 0,
      corrected: (await site.get('/search', { text: 'zarplta' })).json().correction !== null,
      statuses: [(await site.get('/document', { url })).status, (await site.get('/file', { url })).status],
    });
    const all = ['note.txt', 'open.txt', 'pay.html', 'plan.txt'];
    const shown = { found: [all, all], suggested: true, corrected: true, statuses: [200, 200] };
    expect(await answers()).toEqual(shown);

    const lockHolder = WritableCatalog.open(site.config.indexDir);
    await runJson(['hide', 'share/pay.html', 'share/Черновики'], { cwd });
    lockHolder.close();
    await untilObeyed(settings);
    const rest = ['note.txt', 'open.txt'];
    const hidden = { found: [rest, rest], suggested: false, corrected: false, statuses: [404, 404] };
    expect(await answers()).toEqual(hidden);
    await runIndex(site.config, { full: true });
    expect(await answers()).toEqual(hidden);

    expect(await runJson(['explain', 'share/Черновики/plan.txt'], { cwd })).toMatchObject({
      hidden: true,
      searchable: false,
      rule: expect.stringContaining('yserver hide file://'),
    });
    const partOfFolder = await runCli(['hide', '--undo', 'share/Черновики/plan.txt'], { cwd });
    expect(partOfFolder).toMatchObject({ status: 2, stderr: expect.stringContaining('hidden with all of') });
    const listed = await runJson(['hide', '--list'], { cwd });
    await runJson(['hide', '--undo', ...listed.map((entry) => entry.url)], { cwd });
    await untilObeyed(settings);
    expect(await answers()).toEqual(shown);
    await second.stop();
  });

  test('many may hide at once, and a file stays hidden when its area gets another address', async () => {
    const settings = newSettings();
    const site = await serveIntranet(FILES, settings);
    const paths = ['pay.html', 'Черновики/', 'later/1.txt', 'later/2.txt'].map((path) =>
      join(site.folder, 'share', path),
    );
    await Promise.all(paths.map((path) => hide(site.config, path)));
    expect(await listHidden(site.config)).toHaveLength(paths.length);

    await site.reload({ IndexedArea: { ...SHARE, HttpPrefix: 'https://files.example.test/' } });
    await runJson(['index'], { cwd: site.folder });
    await untilObeyed(settings);
    expect(await namesFound(site.url)).toEqual(['note.txt', 'open.txt']);
    await expect(hide(site.config, '/elsewhere/a.txt')).rejects.toMatchObject({ code: 'outside-areas' });
    await expect(unhide(site.config, join(site.folder, 'share/open.txt'))).rejects.toMatchObject({
      code: 'not-hidden',
    });
  });

  test.each(['hidden', 'excluded', 'closed'])(
    'the link text of a page that is %s counts no more',
    async (how) => {
      const settings = newSettings();
      const site = await serveIntranet(
        {
          'share/a.html': html('One', 'memo first'),
          'share/b.html': html('Two', 'memo second <a href="a.html">handbook</a>'),
          'share/hr/plan.html': html('Plan', '<a href="../b.html">layoffs</a>'),
        },
        settings,
      );
      const search = async (text) => (await site.get('/search', { text, correct: 'no' })).json().results;
      const leaks = async () => {
        const secondIn = async (text) => (await search(text)).find(({ title }) => title === 'Two').score;
        const isRaised = (await secondIn('memo | layoffs')) > (await secondIn('memo | mergers'));
        return [(await search('anchor:layoffs')).length > 0, isRaised];
      };
      expect((await leaks())[0]).toBe(true);

      const IndexedArea = {
        hidden: SHARE,
        excluded: { ...SHARE, Exclude: 'plan.*', Update: 'Keep' },
        closed: [SHARE, { FilePrefix: 'share/hr', Access: 'hr' }],
      }[how];
      if (how === 'hidden') await hide(site.config, join(site.folder, 'share/hr/plan.html'));
      await site.reload({ IndexedArea });
      await untilObeyed(settings);
      expect(await leaks()).toEqual([false, false]);
      await runJson(['index'], { cwd: site.folder });
      await untilObeyed(settings);
      expect(await leaks()).toEqual([false, false]);
      expect(await search('anchor:handbook')).toMatchObject([{ title: 'One' }]);
    },
  );

  test('an area that was hidden with all around it has its link text again once it is shown', async () => {
    const site = await startSite({
      '/docs/': page('start', 'one'),
      '/docs/one': page('memo'),
    });
    const config = await makeConfig({
      ...newSettings(),
      IndexedArea: { HttpPrefix: `${site.origin}/docs/` },
    });
    await runIndex(config);
    await hide(config, [site.origin]);
    await runIndex(config, { full: true });
    await unhide(config, [site.origin]);
    await runIndex(config);
    const searcher = await openSearcher(config);
    const { results } = await searcher.search({ text: 'anchor:link' }).finally(() => searcher.close());
    expect(results).toMatchObject([{ url: `${site.origin}/docs/one` }]);
  });

  test('a record stays hidden when its area is renamed, and records can be hidden by a prefix of their links', async () => {
    const folder = tempFolder({ 'rows.mjs': 'export default ({ rows }) => rows;' });
    const settings = newSettings();
    const row = (id, path) => ({ id, text: `memo ${id}`, url: `https://desk.example.test/${path}/${id}` });
    const area = (Name, rows) => ({
      Name,
      Source: { Module: 'rows.mjs', Config: { rows } },
      Access: 'Everyone',
    });
    const other = area('other', [row(1, 'other')]);
    const index = async (...areas) => {
      const config = await makeConfig({ ...settings, IndexedArea: [other, ...areas] }, folder);
      await runIndex(config);
      return config;
    };
    const found = async (config) => {
      const searcher = await openSearcher(config);
      const { results } = await searcher
        .search({ text: 'memo', copies: 'all' })
        .finally(() => searcher.close());
      return results.map(({ url }) => new URL(url).pathname).sort();
    };
    const rows = [row(1, 'it'), row(2, 'it'), row(3, 'hr'), row(4, 'hr-news')];
    const first = await index(area('desk', rows));
    await hide(first, ['https://desk.example.test/it/1', 'https://desk.example.test/hr']);
    const shown = ['/hr-news/4', '/it/2', '/other/1'];
    expect(await found(first)).toEqual(shown);
    const withNameReused = await index(area('archive', rows), area('desk', [row(9, 'new')]));
    expect(await found(withNameReused)).toEqual([...shown, '/new/9'].sort());

    const last = await index(area('tickets', [...rows, row(5, 'hr')]));
    expect(await found(last)).toEqual(shown);
    await unhide(last, ['https://desk.example.test/it/1', 'https://desk.example.test/hr']);
    await runIndex(last);
    expect(await found(last)).toHaveLength(6);
  });

  test('a page stays hidden when its site moves to another address under the same Name', async () => {
    const [folder, settings] = [tempFolder(), newSettings()];
    const indexAtNewAddress = async () => {
      const site = await startSite({ '/': page('memo front', '/pay'), '/pay': page('memo on pay') });
      const config = await makeConfig(
        { ...settings, IndexedArea: { Name: 'wiki', HttpPrefix: site.url('/') } },
        folder,
      );
      await runIndex(config);
      return { site, config };
    };
    const { site, config } = await indexAtNewAddress();
    await hide(config, site.url('/pay'));
    await indexAtNewAddress();
    expect(await runJson(['search', 'memo'], { cwd: folder })).toMatchObject({ total: 1 });
  });

  test('a new Exclude applies on reload, also that of a new nested area', async () => {
    const site = await serveIntranet(FILES, newSettings());
    await site.reload({ IndexedArea: { ...SHARE, Exclude: 'PAY.*' } });
    expect(await namesFound(site.url)).toEqual(['note.txt', 'open.txt', 'plan.txt']);
    expect((await site.get('/file', { url: site.fileUrl('share/pay.html') })).status).toBe(404);
    expect((await site.get('/suggest', { text: 'salar' })).json().suggestions).toEqual([]);
    expect(await runJson(['explain', 'share/pay.html'], { cwd: site.folder })).toMatchObject({
      searchable: false,
      cause: 'excluded',
    });

    await site.reload({
      IndexedArea: [SHARE, { FilePrefix: 'share/Черновики', Exclude: { Regex: 'plan' } }],
    });
    expect(await namesFound(site.url)).toEqual(['note.txt', 'open.txt', 'pay.html']);
  });
}
