import { expect, test } from 'vitest';
import { makeCrawl } from '../../support/indexing.js';
import { page } from '../../support/site.js';

const ARTICLE =
  '<title>Page not found</title><h1>Page not found</h1><p>If you see this error, clear the cache.';

test.each([
  ['its path', ({ url }) => `<title>Error</title><h1>Page not found</h1><p>There is no ${url} here.`],
  ['nothing more', () => '<p>404 - Not found'],
  [
    'advice',
    ({ url }) => `<title>Портал</title><p>Увы, страница «${url.slice(6)}» не найдена. Код ${url.length}.`,
  ],
])(
  'a dead link that answers 200 with an error and %s is left out, and an article on errors is not',
  async (_, dead) => {
    const front = page('front', '/help/errors', '/help/old', '/help/older.html');
    const { index } = await makeCrawl({ '/': front, '/help/errors': ARTICLE, '*': dead });
    const report = await index.run();
    expect(index.urls()).toEqual(['/', '/help/errors']);
    expect(index.explain('/help/old').reason).toContain('soft 404');
    expect(report).toMatchObject({ complete: true, brokenLinks: [{}, {}] });
  },
);

test('a page that turns into one is removed, and a site without suspects gets no made-up URL', async () => {
  const article = ({ url }) => page(url.endsWith('=1') ? 'canteen hours' : 'No such article, sorry.');
  const { site, index } = await makeCrawl({ '/': page('front', '/a?id=1'), '/a': article });
  await index.run();
  expect(site.requested()).toEqual(['/', '/a?id=1']);
  site.routes['/a'] = page('No such article, sorry.');
  expect(await index.run()).toMatchObject({ removed: 1 });
});

test('a page on errors is kept where the site ignores the end of its URL, or answers all with the front page', async () => {
  const front = page('Lost and not found: ask in room 404', '/news/7/errors', '/view?id=7&lang=en');
  const { index } = await makeCrawl({
    '*': ({ url }) => (url.startsWith('/news/7/') ? page('Why a file is not found') : front),
    '/view': ({ url }) => (url.includes('id=7&') ? page('Why a printer is not found') : front),
  });
  await index.run();
  expect(index.urls()).toEqual(['/', '/news/7/errors', '/view?id=7&lang=en']);
});
