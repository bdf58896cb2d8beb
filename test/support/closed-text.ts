import { chmodSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findAccessWarnings } from '../../indexers/inspect/warnings.js';
import { GUEST } from '../../src/core/acl.js';
import { openSearcher, runIndex } from '../../src/index.js';
import { html, SHARE, serveIntranet } from '../http/intranet.js';
import { makeConfig, tempFolder } from './folders.js';
import { page, startSite } from './site.js';

export const OLGA = { name: 'olga', groups: ['hr'] };
export const OWNER = { name: userInfo().username, groups: [] };
const HR = { FilePrefix: 'share/dept/hr', Access: 'hr' };
const FILES = { 'share/open.txt': 'memo for all', 'share/dept/hr/pay.html': html('Salaries', 'memo on pay') };

/** The last segments of the URLs that a caller finds, sorted. */
export async function namesFound(config, caller, text = 'memo'): Promise<string[]> {
  const searcher = await openSearcher(config);
  try {
    const { results } = await searcher.search({ text, numdoc: 100, correct: false }, caller);
    return results.map(({ url }) => url.split('/').at(-1)).sort();
  } finally {
    await searcher.close();
  }
}

export async function indexShare(settings) {
  const folder = tempFolder(FILES);
  const configure = (...IndexedArea) => makeConfig({ ...settings, IndexedArea }, folder);
  const config = await configure(SHARE, HR);
  await runIndex(config);
  return { config, configure, at: (path) => join(folder, 'share', path) };
}

const MISHAPS = {
  'is renamed': ({ at }) => renameSync(at('dept/hr'), at('dept/people')),
  'has its parent renamed': ({ at }) => renameSync(at('dept'), at('departments')),
  'is replaced by an empty one': ({ at }) => {
    renameSync(at('dept/hr'), at('hr-2026'));
    mkdirSync(at('dept/hr'));
  },
  'is replaced by a file': ({ at }) => {
    renameSync(at('dept/hr'), at('hr-2026'));
    writeFileSync(at('dept/hr'), '');
  },
  'is mistyped in the config': ({ configure }) => configure(SHARE, { ...HR, FilePrefix: 'share/dept/HR' }),
  'is given as a file in the config': ({ configure }) =>
    configure(SHARE, { ...HR, FilePrefix: 'share/dept/hr/pay.html' }),
};

/** What keeps closed text closed on either engine, when config, index and disk disagree. */
export function testClosedText(newSettings: () => object): void {
  test.each(Object.keys(MISHAPS))(
    'when a closed folder %s, the share around it publishes nothing new',
    async (mishap) => {
      const share = await indexShare(newSettings());
      const config = (await MISHAPS[mishap](share)) ?? share.config;
      writeFileSync(share.at('new.txt'), 'memo of today');
      expect(await namesFound(config, GUEST)).toEqual(['open.txt']);
      expect(await findAccessWarnings(config)).toContainEqual(
        expect.stringMatching(/The closed folder .*nothing new in "share"/),
      );

      for (const options of [{}, { full: true, confirmRemoval: true }]) {
        const { complete, areas } = await runIndex(config, options);
        expect(complete).toBe(false);
        expect(areas[0].problems[0]).toContain('The closed folder');
        expect(await namesFound(config, GUEST)).toEqual(['open.txt']);
      }
    },
  );

  test('a closed area that is deleted hands no text to the open site, which reads it as a guest would', async () => {
    const site = await startSite({
      '/': page('memo front', '/hr/pay', '/hr/jobs'),
      '/hr/': page('list', '/hr/pay', '/hr/jobs'),
      '/hr/pay': ({ headers }) => (headers.authorization ? page('memo on pay') : { status: 500 }),
      '/hr/jobs': ({ headers }) => page(headers.authorization ? 'memo secret' : 'memo vacancies'),
    });
    const [folder, settings] = [tempFolder(), newSettings()];
    const open = { HttpPrefix: site.url('/'), HttpOptions: { Retries: 0 } };
    const closed = {
      HttpPrefix: site.url('/hr/'),
      Access: 'hr',
      HttpOptions: { Authorization: { Token: 'crawler' } },
    };
    await runIndex(await makeConfig({ ...settings, IndexedArea: [open, closed] }, folder));

    const config = await makeConfig({ ...settings, IndexedArea: open }, folder);
    expect(await namesFound(config, OLGA)).toEqual(['']);
    await runIndex(config);
    expect(await namesFound(config, 'all', 'pay | secret')).toEqual([]);
    expect(await namesFound(config, GUEST, 'vacancies')).toEqual(['jobs']);
  });

  test('a server with an older config shows no more than the area that indexed a document allowed', async () => {
    const [folder, settings] = [tempFolder(FILES), newSettings()];
    const configure = (...IndexedArea) => makeConfig({ ...settings, IndexedArea }, folder);
    const withoutArea = await configure(SHARE);
    const withOpenArea = await configure(SHARE, { ...HR, Access: 'Everyone' });
    const closed = await configure(SHARE, HR);
    await runIndex(closed);

    expect(await namesFound(withoutArea, OLGA)).toEqual(['open.txt']);
    expect(await namesFound(withOpenArea, GUEST)).toEqual(['open.txt']);
    expect(await namesFound(withOpenArea, OLGA)).toEqual(['open.txt', 'pay.html']);
    const editedSince = await configure(SHARE, { ...HR, Access: 'Everyone', Name: 'people' });
    expect(await namesFound(editedSince, GUEST)).toEqual(['open.txt', 'pay.html']);
  });

  test('a copy of an earlier config opens nothing, whatever its time, until someone edits it', async () => {
    const [folder, settings] = [tempFolder(FILES), newSettings()];
    const configure = (Access, more = {}) =>
      makeConfig({ ...settings, IndexedArea: [SHARE, { ...HR, Access }], ...more }, folder);
    await runIndex(await configure('Everyone'));
    await runIndex(await configure('hr'));

    const copy = await configure('Everyone');
    expect(await namesFound(copy, GUEST)).toEqual(['open.txt']);
    expect(await findAccessWarnings(copy)).toContainEqual(
      expect.stringContaining('change the file in any way'),
    );
    await expect(runIndex(copy)).rejects.toMatchObject({ code: 'outdated-config' });
    expect(await namesFound(await configure('Everyone', { Workers: 1 }), GUEST)).toEqual([
      'open.txt',
      'pay.html',
    ]);
  });

  test.each([
    ['word for word', {}],
    ['with another change', { Workers: 1 }],
  ])(
    'an edit that is undone %s stops opening once a run follows, also on a server that keeps it',
    async (_, more) => {
      const [folder, settings] = [tempFolder(FILES), newSettings()];
      const configure = (Access, others = {}) =>
        makeConfig({ ...settings, IndexedArea: [SHARE, { ...HR, Access }], ...others }, folder);
      await runIndex(await configure('hr'));
      const stale = await openSearcher(await configure('Everyone'));
      onTestFinished(() => stale.close());
      const foundByGuest = async () => (await stale.search({ text: 'memo' }, GUEST)).total;
      expect(await foundByGuest()).toBe(2);

      await runIndex(await configure('hr', more));
      // On OpenSearch, a server looks at its lists once a second.
      await expect.poll(foundByGuest, { timeout: 10_000 }).toBe(1);
      expect((await stale.search({ text: 'memo' }, OLGA)).total).toBe(2);
    },
  );

  test("an edit of another key in a server's outdated config opens nothing", async () => {
    const [folder, settings] = [tempFolder(FILES), newSettings()];
    const [IndexDir, FilePrefix] = [join(folder, 'index'), join(folder, 'share')];
    const configure = (where, Access, more = {}) =>
      makeConfig({ ...settings, IndexDir, IndexedArea: { FilePrefix, Access }, ...more }, where);
    const server = tempFolder();
    await runIndex(await configure(folder, 'Everyone'));
    expect(await namesFound(await configure(server, 'Everyone'), GUEST)).toHaveLength(2);
    await runIndex(await configure(folder, 'hr'));
    expect(await namesFound(await configure(server, 'Everyone', { Workers: 1 }), GUEST)).toEqual([]);
    expect(await namesFound(await configure(server, ['hr', 'it']), ['it'])).toHaveLength(2);
  });

  test('a subfolder that is closed under an address of its own leaves the suggestions at once', async () => {
    const site = await serveIntranet(FILES, newSettings());
    const suggestions = async () => (await site.get('/suggest', { text: 'sala' })).json().suggestions;
    expect(await suggestions()).not.toEqual([]);
    await site.reload({ IndexedArea: [SHARE, { ...HR, HttpPrefix: 'https://hr.example.test/' }] });
    expect(await suggestions()).toEqual([]);
  });

  test('other spellings of a path are gone as soon as it is closed', async () => {
    const site = await startSite({ '/': page('front', '/HR/pay'), '/HR/pay': page('memo on pay') });
    const [folder, settings, open] = [tempFolder(), newSettings(), { HttpPrefix: site.url('/') }];
    const before = await makeConfig({ ...settings, IndexedArea: open }, folder);
    await runIndex(before);
    expect(await namesFound(before, GUEST)).toEqual(['pay']);

    const IndexedArea = [open, { HttpPrefix: site.url('/hr/'), Access: 'hr' }];
    const after = await makeConfig({ ...settings, IndexedArea }, folder);
    expect(await namesFound(after, GUEST)).toEqual([]);
    await site.close();
    await runIndex(after);
    expect(await namesFound(after, GUEST)).toEqual([]);
  });

  test.each(['Changed', 'New', 'Keep'])(
    'under Update: %s, new rights of a file or a folder apply with no parsing',
    async (Update) => {
      const [folder, settings] = [tempFolder(FILES), newSettings()];
      await runIndex(await makeConfig({ ...settings, IndexedArea: SHARE }, folder));
      const config = await makeConfig({ ...settings, IndexedArea: { ...SHARE, Update } }, folder);
      const guestFinds = async (modes) => {
        for (const [path, mode] of Object.entries(modes)) chmodSync(join(folder, 'share', path), mode);
        expect(await runIndex(config)).toMatchObject({ added: 0, updated: 0, removed: 0 });
        expect(await namesFound(config, OWNER)).toEqual(['open.txt', 'pay.html']);
        return namesFound(config, GUEST);
      };
      expect(await guestFinds({ dept: 0o700 })).toEqual(['open.txt']);
      expect(await guestFinds({ dept: 0o755, 'open.txt': 0o600 })).toEqual(['pay.html']);
      expect(await guestFinds({ 'open.txt': 0o644 })).toEqual(['open.txt', 'pay.html']);
    },
  );
}
