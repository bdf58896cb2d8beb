import { expect, test } from 'vitest';
import { makeCrawl } from '../../support/indexing.js';
import { page, redirect } from '../../support/site.js';

const tagged = (body: string) => ({ body, headers: { etag: `"${Buffer.from(body).toString('hex')}"` } });
const canonical = (href: string, text: string) => `<link rel="canonical" href="${href}"><p>${text}</p>`;

test('of pages with one text the shortest URL stands, then the first in byte order', async () => {
  const duplicates = ['/longest', '/bb', '/aa', '/longer'];
  const { index, site } = await makeCrawl({ '/': page('front', ...duplicates), '*': page('fire drill') });
  site.routes['/robots.txt'] = site.routes['/sitemap.xml'] = { status: 404 };

  expect(await index.run()).toMatchObject({ added: 2, skipped: 3, removed: 0 });
  expect(await index.find('fire drill')).toEqual(['/aa']);
  expect(index.urls('duplicate')).toEqual(['/bb', '/longer', '/longest']);
  expect(index.explain('/bb')).toMatchObject({ state: 'duplicate', target: site.url('/aa') });
  expect(await index.run()).toMatchObject({ added: 0, updated: 0, unchanged: 2, skipped: 3 });
});

test.each([
  ['is gone', { status: 404 }],
  ['changes', tagged(page('something else'))],
])('when the page that stands %s, its duplicate takes its place with no download', async (_, answer) => {
  const text = tagged(page('fire drill'));
  const { index, site } = await makeCrawl({
    '/': page('front', '/a', '/bb', '/ccc'),
    '/a': text,
    '/bb': text,
    '/ccc': text,
  });
  await index.run();
  site.routes['/a'] = answer;

  expect(await index.run()).toMatchObject({ added: 1, skipped: 1, complete: true });
  expect(await index.find('fire drill')).toEqual(['/bb']);
  expect(site.requests.findLast(({ path }) => path === '/bb')?.status).toBe(304);
  expect(index.explain('/ccc').target).toBe(site.url('/bb'));
});

test('a page that becomes a copy of another leaves the index, and returns when it differs again', async () => {
  const { index, site } = await makeCrawl({
    '/': page('front', '/a', '/bb'),
    '/a': page('fire drill'),
    '/bb': page('canteen'),
  });
  await index.run();
  site.routes['/bb'] = page('fire drill');
  await index.run();
  expect(index.urls()).toEqual(['/', '/a']);
  expect(await index.find('canteen')).toEqual([]);

  site.routes['/bb'] = page('parking');
  expect(await index.run()).toMatchObject({ added: 1 });
  expect(await index.find('parking')).toEqual(['/bb']);
});

test('pages with no text, or with titles of their own, are no duplicates', async () => {
  const { index } = await makeCrawl({
    '/': page('front', '/a', '/b', '/c', '/d'),
    '/a': '<img src="a.png">',
    '/b': '<img src="a.png">',
    '/c': '<title>Boilers</title><p>under construction</p>',
    '/d': '<title>Lifts</title><p>under construction</p>',
  });
  expect(await index.run()).toMatchObject({ added: 5, skipped: 0 });
});

test('a page yields to its canonical URL while that one has a text', async () => {
  const { index, site } = await makeCrawl({
    '/': page('front', '/p'),
    '/p': tagged(canonical('/guide', 'onboarding, for printing')),
    '/guide': canonical('/guide', 'onboarding'),
  });
  expect(await index.run()).toMatchObject({ added: 2, skipped: 1 });
  expect(await index.find('onboarding')).toEqual(['/guide']);
  expect(index.explain('/p')).toMatchObject({
    state: 'duplicate',
    cause: 'canonical',
    target: site.url('/guide'),
  });

  site.routes['/guide'] = { status: 410 };
  await index.run();
  expect(await index.find('onboarding')).toEqual(['/p']);
});

test.each([
  ['leads back by a redirect', { '/a': canonical('/b', 'checklist'), '/b': redirect('/a') }, ['/a']],
  ['goes in a circle', { '/a': canonical('/b', 'checklist'), '/b': canonical('/a', 'checklist') }, ['/a']],
  [
    'is longer than its duplicate',
    { '/a': canonical('/bb', 'checklist'), '/bb': canonical('/bb', 'checklist') },
    ['/bb'],
  ],
  ['is the front page', { '/a': canonical('/', 'checklist') }, ['/a']],
  ['is on another site', { '/a': canonical('http://other.example.test/a', 'checklist') }, ['/a']],
])('a canonical link that %s loses no text', async (_, routes, found) => {
  const { index } = await makeCrawl({ '/': page('front', '/a'), ...routes });
  await index.run();
  expect(await index.find('checklist')).toEqual(found);
  expect(await index.run()).toMatchObject({ added: 0, updated: 0, removed: 0 });
  expect(await index.find('checklist')).toEqual(found);
});
