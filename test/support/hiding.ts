import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { WritableCatalog } from '../../src/catalog/writable-catalog.js';
import { hide, listHidden, runIndex, unhide } from '../../src/index.js';
import { html, SHARE, serveIntranet } from '../http/intranet.js';
import { runCli, runJson, startServer } from './cli.js';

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
