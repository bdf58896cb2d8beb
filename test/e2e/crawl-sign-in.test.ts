import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { crawlerFor } from '../support/crawler.js';
import { page, redirect, startSite } from '../support/site.js';

const PASSWORD = 'hunter-тайна&2';
const PATHS = Array.from({ length: 20 }, (_, index) => `/doc/${index}`);
const ACTIONS = ['/logout', '/doc/1/delete', '/doc/1?action=remove'];
const REQUESTS_PER_SESSION = 3;

test('credentials, cookies and headers stay with their origin, and reach no report or stored file', async () => {
  const blog = await startSite({ '*': ({ url }) => page(`Blog ${url}`) });
  const basic = `Basic ${Buffer.from(`robot:${PASSWORD}`).toString('base64')}`;
  const intranet = await startSite({
    '*': ({ url, headers }) => {
      if (headers.authorization !== basic)
        return { status: 401, headers: { 'www-authenticate': 'Basic realm="a"' } };
      if (url === '/robots.txt') return `Sitemap: ${blog.url('/list.txt')}`;
      if (url === '/moved') return redirect(blog.url('/new'), 302);
      return { headers: { 'set-cookie': 'session=1' }, body: page('Intranet', '/moved', blog.url('/post')) };
    },
  });
  const HttpOptions = {
    Authorization: { UserName: 'robot', UserPassword: PASSWORD },
    Headers: { 'X-Team': 'it' },
  };
  const crawler = crawlerFor([{ HttpPrefix: intranet.url(), HttpOptions }, { HttpPrefix: blog.url() }]);

  const { status, report } = await crawler.index();
  expect(status).toBe(0);
  expect(await crawler.find('intranet')).toEqual(['/']);
  expect(blog.requested().sort()).toEqual(['/', '/list.txt', '/new', '/post']);
  expect(intranet.requests.at(-1).headers).toMatchObject({ cookie: 'session=1', 'x-team': 'it' });
  const namesSeenByBlog = blog.requests.flatMap(({ headers }) => Object.keys(headers));
  expect(namesSeenByBlog.filter((name) => /authorization|cookie|x-team/.test(name))).toEqual([]);
  const folder = join(crawler.cwd, 'workindex');
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  for (const secret of [PASSWORD, basic]) expect([report, ...stored].join().includes(secret)).toBe(false);
});

/** A site whose sessions soon end; `signedOut` gives its answer to a request without one. */
async function siteWithLogin(signedOut) {
  const requestsLeft = new Map();
  const form = (session) => ({
    headers: { 'set-cookie': `id=${session}; Path=/` },
    body: `<form action="/search"><input name="q"></form><form method="post" action="/enter">
      <input type="hidden" name="token" value="t${session}"><input name="name"><input type="password" name="word">
      <input type="submit" name="go" value="Войти"></form>`,
  });
  const sessionOf = ({ headers }) => headers.cookie?.slice('id='.length);
  const site = await startSite({
    '/enter': async (request) => {
      const sent = new URLSearchParams(await text(request));
      const expected = { token: `t${sessionOf(request)}`, name: 'robot', word: PASSWORD, go: 'Войти' };
      if (Object.entries(expected).some(([name, value]) => sent.get(name) !== value))
        return form(site.requests.length);
      requestsLeft.set(sessionOf(request), REQUESTS_PER_SESSION);
      return redirect('/', 303);
    },
    '*': (request) => {
      const left = requestsLeft.get(sessionOf(request)) ?? 0;
      if (left === 0) return signedOut(form(site.requests.length));
      requestsLeft.set(sessionOf(request), left - 1);
      if (request.url === '/robots.txt') return 'User-agent: *\nDisallow: /private';
      return page(`Members ${request.url}`, '/private', ...PATHS, ...ACTIONS);
    },
  });
  return site;
}

const areaOf = (site, Fields) => ({
  HttpPrefix: site.url(),
  HttpOptions: { Login: { Url: site.url('/enter'), Fields } },
});

test.each([
  ['a redirect', () => redirect('/enter?back=1', 302)],
  ['the form in place of the page', (form) => form],
  ['403', () => ({ status: 403 })],
])(
  'the crawler signs in again when %s ends its session, and leaves action links alone',
  async (_, signedOut) => {
    const site = await siteWithLogin(signedOut);
    const crawler = crawlerFor(areaOf(site, { name: 'robot', word: PASSWORD }));

    expect((await crawler.index()).status).toBe(0);
    expect(await crawler.paths()).toEqual(['/', ...PATHS].sort());
    expect(site.requested().filter((path) => [...ACTIONS, '/private'].includes(path))).toEqual([]);
    expect((await crawler.explain(site.url('/logout'))).rule).toContain('FollowActionLinks');
  },
);

test.each([
  ['a wrong password is tried once', { name: 'robot', word: 'wrong' }, 'did not accept', 1],
  [
    "a wrong field's name is answered with the right ones",
    { name: 'robot', password: 'x' },
    'token, name, word',
    0,
  ],
])('%s, and fails the run', async (_, fields, said, posts) => {
  const site = await siteWithLogin(() => redirect('/enter', 302));
  expect(await crawlerFor(areaOf(site, fields)).index()).toMatchObject({
    status: 1,
    report: expect.stringContaining(said),
  });
  expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(posts);
});

test.each([429, 503])(
  'a form that is answered with %i is not sent again, nor called wrong',
  async (status) => {
    const site = await startSite({
      '/enter': ({ method }) =>
        method === 'POST'
          ? { status, headers: { 'retry-after': '0' } }
          : '<form method="post"><input name="word">',
    });
    expect(await crawlerFor(areaOf(site, { word: PASSWORD })).index()).toMatchObject({
      status: 1,
      report: expect.stringContaining(`answers the form with HTTP ${status}`),
    });
    expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
  },
);

test('a link in another spelling does not bring a closed page into the open area', async () => {
  const site = await startSite({
    '/': page('Home', '/HR/pay', '/Кадры/plan', '/HR-news', '/.//hr/staff', '/hr;x/staff'),
    '*': ({ url }) => page(`Text of ${url}`),
  });
  const crawler = crawlerFor([
    { HttpPrefix: site.url(), Access: 'Everyone' },
    { HttpPrefix: site.url('/hr'), Access: 'hr' },
    { HttpPrefix: site.url('/кадры/'), Access: 'hr' },
  ]);

  await crawler.index();
  expect(await crawler.paths()).toEqual([
    '/',
    '/HR-news',
    '/hr',
    '/hr/pay',
    '/hr/staff',
    '/кадры/',
    '/кадры/plan',
  ]);
});
