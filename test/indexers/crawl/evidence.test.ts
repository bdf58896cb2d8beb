import { expect, onTestFinished, test, vi } from 'vitest';
import { articles, makeCrawl } from '../../support/indexing.js';
import { page, type Route, redirect } from '../../support/site.js';

const LOGIN_FORM =
  '<meta name="robots" content="noindex"><title>Sign in</title><form><input name="u"><input type="password"></form>';

async function crawledArticles(count: number) {
  const { index, site } = await makeCrawl(articles(count));
  await index.run();
  const answerWith = (route: Route, pages = count) => {
    for (let n = 0; n < pages; n++) site.routes[`/${n}`] = route;
  };
  return { index, site, answerWith };
}

test.each<[string, Route, boolean]>([
  ['404', { status: 404 }, true],
  ['403', { status: 403 }, true],
  ['a permanent redirect', redirect('/1'), true],
  ['noindex', '<meta name="robots" content="noindex"><p>article</p>', true],
  ['500', { status: 500 }, false],
  ['a temporary redirect', redirect('/1', 302), false],
  ['a login form', LOGIN_FORM, true],
  ['a redirect to a login page', redirect('/login?next=0', 302), true],
])('one page answers with %s', async (_, route, isRemoved) => {
  const { index, site, answerWith } = await crawledArticles(3);
  answerWith(route, 1);
  expect(await index.run()).toMatchObject({ removed: isRemoved ? 1 : 0, complete: true });
  expect(await index.find('article')).toEqual(isRemoved ? ['/1', '/2'] : ['/0', '/1', '/2']);
  expect(index.explain('/0')).toMatchObject({ searchable: !isRemoved, cause: expect.any(String) });

  Object.assign(site.routes, articles(3));
  await index.run();
  expect(index.explain('/0')).toMatchObject({ state: 'indexed', reason: 'it is in the index' });
});

test.each<[string, Route]>([
  ['404', { status: 404 }],
  ['one maintenance notice', page('back soon')],
  ['an empty page', ''],
])('when most pages answer with %s, the old ones stay until that is confirmed', async (_, route) => {
  const { index, answerWith } = await crawledArticles(80);
  answerWith(route, 76);
  const [area] = (await index.run()).areas;
  expect(area).toMatchObject({ status: 'held-back', updated: 0, removed: 0 });
  expect(area.problems[0]).toMatch(/81 documents, 76 would be .*--confirm-removal/);
  expect(await index.find('article')).toHaveLength(80);
  expect(await index.find('back soon')).toEqual([]);

  expect(await index.run({ confirmRemoval: true })).toMatchObject({ complete: true });
  expect(await index.find('article')).toHaveLength(4);
});

test('a small site that shows a notice keeps its documents, also in a full run or under noindex', async () => {
  const { index, site, answerWith } = await crawledArticles(3);
  answerWith(page('back soon'));
  expect(await index.run({ full: true })).toMatchObject({ removed: 0, complete: false });

  site.routes['/'] = `<meta name="robots" content="noindex">${page('back soon')}`;
  answerWith(site.routes['/']);
  expect(await index.run()).toMatchObject({ removed: 0, complete: false });
  expect(await index.find('article')).toHaveLength(3);
});

test.each<[string, Route]>([
  ['a login form', LOGIN_FORM],
  ['401', { status: 401 }],
])('when all but the front page answer with %s, nothing is removed', async (_, route) => {
  const { index, answerWith } = await crawledArticles(4);
  answerWith(route);
  expect(await index.run()).toMatchObject({ removed: 0, complete: false });
  expect(await index.find('article')).toHaveLength(4);
});

test('a temporary redirect removes a page at the second run in a row', async () => {
  const { index, site, answerWith } = await crawledArticles(3);
  for (const route of [redirect('/', 302), site.routes['/0'], redirect('/', 307)]) {
    answerWith(route, 1);
    expect(await index.run()).toMatchObject({ removed: 0, complete: true });
  }
  expect(await index.run()).toMatchObject({ removed: 1, complete: true });
  expect(await index.find('article')).toEqual(['/1', '/2']);
});

test.each<[string, Route]>([
  ['a login form', LOGIN_FORM],
  ['a redirect to a login page', redirect('/login', 302)],
  ['a redirect to a notice', redirect('/notice', 302)],
])('a session that expires near the end of each run, with %s, removes nothing', async (_, demand) => {
  const routes = articles(8);
  const { index, site } = await makeCrawl(routes, { HttpOptions: { Connections: 1 } });
  await index.run();
  let answers = 0;
  for (const [path, route] of Object.entries(articles(8)))
    site.routes[path] = () => (answers++ < 7 ? route : demand);
  for (const _run of [1, 2]) {
    answers = 0;
    expect(await index.run()).toMatchObject({ removed: 0 });
  }
  expect(await index.find('article')).toHaveLength(8);
});

test('a page that keeps failing stays, and the summary gives the age of its text', async () => {
  const { index, answerWith } = await crawledArticles(3);
  answerWith({ status: 503 }, 1);
  await index.run();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 40 * 24 * 3600 * 1000 });
  onTestFinished(() => void vi.useRealTimers());
  const { removed, notes } = await index.run({ full: true, confirmRemoval: true });
  expect(removed).toBe(0);
  expect(notes.join()).toContain('their check failed: 1. The oldest is 40 days old');
});

test.each<[string, Route]>([
  ['410', { status: 410 }],
  ['403', { status: 403 }],
  ['a login form', LOGIN_FORM],
])('a page that answers %s goes although the start page fails', async (_, route) => {
  const { index, site, answerWith } = await crawledArticles(4);
  site.routes['/'] = { status: 500 };
  answerWith(route, 1);
  expect(await index.run()).toMatchObject({ removed: 1, complete: false });
  expect(await index.find('article')).toEqual(['/1', '/2', '/3']);
});

test('a 404 proves nothing when no page of the site reads', async () => {
  const { index, site, answerWith } = await crawledArticles(4);
  site.routes['/'] = { status: 500 };
  answerWith({ status: 500 });
  answerWith({ status: 404 }, 1);
  expect(await index.run()).toMatchObject({ removed: 0, complete: false });
});

test('every page may change at once, if each gets a text of its own', async () => {
  const { index, site } = await crawledArticles(70);
  for (const [path, body] of Object.entries(articles(70))) site.routes[path] = `${body}<p>revised</p>`;
  expect(await index.run()).toMatchObject({ updated: 71, complete: true });
  expect(await index.find('revised')).toHaveLength(71);
});

test('a page that nothing links to any more stays while it answers', async () => {
  const { index, site } = await crawledArticles(2);
  site.routes['/'] = page('front');
  expect(await index.run()).toMatchObject({ removed: 0, unchanged: 2 });
});

test('a page whose markup changes with every answer, but not its text, is unchanged', async () => {
  let token = 0;
  const { index } = await makeCrawl({ '/': () => `<p>front</p><input type="hidden" value="${token++}">` });
  await index.run();
  expect(await index.run()).toMatchObject({ updated: 0, unchanged: 1 });
});

test('a broken link comes with the pages that hold it, and is forgotten when they drop it', async () => {
  const holder = { body: page('staff', '/lost'), headers: { etag: '"1"' } };
  const { index, site } = await makeCrawl({ '/': page('front', '/a', '/lost'), '/a': holder });
  const referrers = [site.url('/'), site.url('/a')];
  expect((await index.run()).brokenLinks).toMatchObject([{ url: site.url('/lost'), referrers }]);

  site.routes['/'] = page('front', '/a');
  expect((await index.run()).brokenLinks).toMatchObject([{ referrers: [site.url('/a')] }]);
  expect(index.inspect((inspector) => inspector.causes())).toMatchObject([
    { state: 'failed', cause: 'not-found', count: 1 },
  ]);
  site.routes['/a'] = page('staff');
  expect((await index.run()).brokenLinks).toEqual([]);
  expect(index.urls('failed')).toEqual([]);
});

test('a redirect loop is a failure', async () => {
  const { index } = await makeCrawl({ '/': page('front', '/a'), '/a': redirect('/b'), '/b': redirect('/a') });
  expect(await index.run()).toMatchObject({ failed: 2, skipped: 0, complete: true });
  expect(index.explain('/a').reason).toContain('loop');
});
