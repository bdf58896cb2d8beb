import { expect, test } from 'vitest';
import { PRESETS } from '../../../indexers/web/presets/table.js';
import { extractHtml } from '../../../parsers/html/extract.js';
import { DEFAULT_LIMITS } from '../../../src/core/limits.js';
import { makeCrawl } from '../../support/indexing.js';
import { page } from '../../support/site.js';

const EDIT = '/w/index.php?title=Leave&action=edit';
const ALL_PAGES = '/w/index.php?title=Special:AllPages&namespace=0';

/** The outline of a page of a wiki with its scripts in /w/ and its articles in /wiki/. */
function wikiPage(text: string, { links = [], bodyClass = 'ns-0', head = '' } = {}) {
  const body = `<meta name="generator" content="MediaWiki 1.39"><script src="/w/load.php?m=1"></script>${head}
    <body class="mediawiki ${bodyClass}"><div id="mw-content-text">${text}<span class="mw-editsection">[edit]</span></div>
    <div id="side">${page('Toolbox', ...links)}</div>`;
  return { headers: { etag: `"${text.length}"` }, body };
}

async function makeWiki(area = {}) {
  const links = [EDIT, '/wiki/Talk:Leave', '/wiki/Keskustelu:Leave', '/crm/index.php?action=list'];
  return makeCrawl(
    {
      '/': page('portal', '/wiki/Leave'),
      '/wiki/Leave': wikiPage('annual leave', { links }),
      '/wiki/Orphan': wikiPage('lonely article'),
      '/wiki/Talk:Leave': wikiPage('chatter', { bodyClass: 'ns-talk' }),
      '/wiki/Keskustelu:Leave': wikiPage('more chatter', { bodyClass: 'ns-talk' }),
      [ALL_PAGES]: wikiPage('all', {
        links: ['/wiki/Orphan'],
        head: '<meta name=robots content=noindex,nofollow>',
      }),
      '/w/index.php': wikiPage('other view'),
      '/crm/index.php': page('customers'),
    },
    area,
  );
}

test('a platform is recognised, and its rules hold only where it lives', async () => {
  const { site, index } = await makeWiki();
  expect(await index.run()).toMatchObject({ complete: true, failed: 0 });
  expect(index.urls()).toEqual(['/', '/crm/index.php?action=list', '/wiki/Leave', '/wiki/Orphan']);
  expect([await index.find('toolbox'), await index.find('edit')]).toEqual([[], []]);
  expect(index.explain(EDIT).rule).toMatch(/^Preset: MediaWiki .*action/);
  expect(index.explain('/wiki/Special:Random').rule).toBe('Preset: MediaWiki (a special page)');

  // No page is read in the second run, so the platform must have been remembered.
  await index.run();
  expect(site.requested().filter((path) => path === EDIT || path.includes('Talk:'))).toEqual([]);
});

test("a redirect's name finds its article, for as long as the redirect exists", async () => {
  const { site, index } = await makeWiki();
  await index.run();
  site.routes['/w/api.php'] = JSON.stringify({ query: { redirects: [{ from: 'Sabbatical', to: 'Leave' }] } });
  await index.run();
  expect(await index.find('sabbatical')).toEqual(['/wiki/Leave']);
  site.routes['/w/api.php'] = '{}';
  await index.run();
  expect(await index.find('sabbatical')).toEqual([]);
});

test.each([
  [{ Preset: 'None' }, 'chatter', ['/wiki/Keskustelu:Leave', '/wiki/Talk:Leave']],
  [{ Content: '#side' }, 'annual', []],
  [{ Include: ['wiki/'] }, 'chatter', []],
  [{ Include: ['wiki/', 'Talk:*'] }, 'chatter', ['/wiki/Talk:Leave']],
  [{ Options: 'AllowMetaRobots' }, 'lonely', []],
])("the user's %j wins", async (keys, word, found) => {
  const { index } = await makeWiki(keys);
  await index.run();
  expect(await index.find(word)).toEqual(found);
});

test('a named preset needs no recognising, and clears out what it rules out', async () => {
  const { site, index } = await makeCrawl({
    '/': page('docs', 'genindex.html'),
    '/genindex.html': page('A B C'),
  });
  await index.run();
  await index.configure({ IndexedArea: { HttpPrefix: site.url(), Preset: 'sphinx' } });
  expect(await index.run()).toMatchObject({ complete: true, removed: 1 });
});

test('a wiki that closes itself to the crawler loses no article', async () => {
  const { site, index } = await makeWiki();
  await index.configure({
    IndexedArea: { HttpPrefix: site.url('/wiki/'), StartUrls: site.url('/wiki/Leave') },
  });
  await index.run();
  site.routes['/wiki/Leave'] = wikiPage('Login required', { bodyClass: 'ns-special mw-special-Badtitle' });
  expect(await index.run()).toMatchObject({ complete: false, removed: 0 });
});

test.each(Object.entries(PRESETS))(
  'the layout of %s leaves a page of another shape whole',
  (_, { layout }) => {
    expect(extractHtml('<p>text', DEFAULT_LIMITS, { layout }).text).toBe('text');
  },
);

test('an article that is closed to the crawler leaves, unless the others are closed by the end of the run too', async () => {
  const { site, index } = await makeWiki({ HttpOptions: { Connections: 1 }, Update: 'All' });
  await index.run();
  const closed = wikiPage('Login required', { bodyClass: 'ns-special mw-special-Badtitle' });
  const open = site.routes['/wiki/Leave'];
  site.routes['/wiki/Orphan'] = () => {
    site.routes['/wiki/Leave'] = closed;
    return closed;
  };
  expect(await index.run()).toMatchObject({ removed: 0 });
  Object.assign(site.routes, { '/wiki/Leave': open, '/wiki/Orphan': closed });
  expect(await index.run()).toMatchObject({ removed: 1 });
});
