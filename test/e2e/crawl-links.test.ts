import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { runJson } from '../support/cli.js';
import { crawlerFor } from '../support/crawler.js';
import { page, redirect, startSite } from '../support/site.js';

test('each page is requested once, as a browser would, however its links are spelt', async () => {
  const site = await startSite({
    '/': page(
      'Home',
      ' /leave request ',
      '/leave%20request#top',
      '/a/index',
      '/wiki/42/view',
      '/list',
      '/old',
      '/frames',
    ),
    '/leave request': page('Leave'),
    '/a/index': page('First', './index', '../b/index?utm_source=a'),
    '/b/index': page('Second', '../a/./index'),
    '/wiki/42/view': `<base href="/wiki/">${page('Topic', 'files')}`,
    '/wiki/files': `<base href="">${page('Files', 'files')}`,
    '/list': ({ url }) => page(`List ${url}`, '?sort=new&page=2'),
    '/old': iconv.encode('<meta charset="windows-1251"><p>Старая <a href="/я?q=я">ссылка</a>', 'cp1251'),
    '/frames': '<frameset><frame src="/map"></frameset>',
    '/map': '<p>Map<map><area href="/room"></map>',
  });
  await crawlerFor({ HttpPrefix: site.url() }).index();
  expect(site.requested().sort()).toEqual(
    [
      '/',
      '/leave%20request',
      '/a/index',
      '/b/index',
      '/wiki/42/view',
      '/wiki/files',
      '/list',
      '/list?sort=new&page=2',
    ]
      .concat('/old', '/%D1%8F?q=%FF', '/frames', '/map', '/room')
      .sort(),
  );
});

test('redirects, refreshes and canonical links end in one document or in a reason', async () => {
  const outside = await startSite();
  const site = await startSite({
    '/': '<meta http-equiv=Refresh content="0; Url=portal/start">',
    '/portal/start': page('Portal', '/guide', '/ping', '/self', '/hop?n=0', '/away', '/cookie', '/raw'),
    '/guide': redirect('/guide/'),
    '/guide/': `<link rel="canonical" href="/guide">${page('Onboarding checklist')}`,
    '/ping': redirect('/pong', 302),
    '/pong': redirect('/ping', 302),
    '/self': redirect('/self'),
    '/hop': ({ url }) => redirect(`/hop?n=${Number(url.split('=')[1]) + 1}`),
    '/away': redirect(outside.url()),
    '/cookie': ({ headers }) =>
      headers.cookie
        ? page('Cookie')
        : { status: 302, headers: { location: '/cookie', 'set-cookie': 'a=1; Path=/cookie' } },
    '/raw': redirect(Buffer.from('/цель').toString('latin1')),
    '/цель': page('Target'),
  });
  const crawler = crawlerFor({ HttpPrefix: site.url() });

  for (const _run of ['first', 'second']) {
    expect((await crawler.index()).status).toBe(0);
    expect(await crawler.paths()).toEqual(['/cookie', '/guide/', '/portal/start', '/цель']);
    expect(await crawler.paths('failed')).toEqual(['/hop?n=10', '/ping', '/pong', '/self']);
  }
  expect(await crawler.find('onboarding')).toEqual(['/guide/']);
  expect((await crawler.explain(site.url('/ping'))).reason).toContain('loop');
  expect(outside.requests).toEqual([]);
});

test.each([
  [
    'redirects out of its area',
    (url) => ({ '/docs/': redirect('/docs/v2'), '/docs/v2': redirect(url('/blog/')) }),
    '/blog/',
  ],
  [
    'redirects in a loop',
    () => ({ '/docs/': redirect('/docs/a'), '/docs/a': redirect('/docs/') }),
    'redirect',
  ],
  ['leads to a login page', () => ({ '/docs/': redirect('/login?next=docs', 302) }), 'login page'],
  ['is missing', () => ({}), '404'],
])('a start URL that %s fails the run, which says so', async (_, routes, said) => {
  const site = await startSite();
  Object.assign(site.routes, routes(site.url));
  const { status, report } = await crawlerFor({ HttpPrefix: site.url('/docs/') }).index();
  expect(status).toBe(1);
  expect(report).toMatch(new RegExp(`start URL ${site.url('/docs/')}.*${said}`));
});

test('sitemaps of every kind bring pages that nothing links to, but only those in an area', async () => {
  const outside = await startSite();
  const site = await startSite({ '/docs/': { status: 403 }, '*': ({ url }) => page(`Page at ${url}`) });
  const loc = (path) => `<loc>${site.url(path)}</loc>`;
  Object.assign(site.routes, {
    '/robots.txt': [site.url('/index.xml'), site.url('/broken.xml'), outside.url()]
      .map((url) => `Sitemap: ${url}`)
      .join('\n'),
    '/index.xml': `<sitemapindex>${['/a.xml.gz', '/b.txt', '/index.xml'].map((path) => `<sitemap>${loc(path)}</sitemap>`)}</sitemapindex>`,
    '/a.xml.gz': gzipSync(
      `<urlset><url>${loc('/docs/1')}<image:image><image:loc>/docs/1.jpg</image:loc></image:image></url>` +
        `<url>${loc('/blog/')}</url></urlset>`,
    ),
    '/b.txt': `${site.url('/docs/2')}\r\n${outside.url('/3')}\r\n`,
  });
  const crawler = crawlerFor({ HttpPrefix: site.url('/docs/') });

  const { status, report } = await crawler.index();
  expect(status).toBe(0);
  expect(await crawler.paths()).toEqual(['/docs/1', '/docs/2']);
  expect(report).toContain(`The sitemap ${site.url('/broken.xml')} was not read`);
  expect(outside.requests).toEqual([]);
});

test("a sitemap dates the pages of its own site, and only links to another's", async () => {
  const [site, other] = await Promise.all(
    ['Own', 'Other'].map((name) => startSite({ '/memo': page(`${name} memo`) })),
  );
  const entries = [site, other].map(
    ({ url }) => `<url><loc>${url('/memo')}</loc><lastmod>2020-05-04</lastmod></url>`,
  );
  site.routes['/sitemap.xml'] = `<urlset>${entries.join('')}</urlset>`;
  const { cwd, index } = crawlerFor([{ HttpPrefix: site.url() }, { HttpPrefix: other.url() }]);
  await index();
  const urlsOf = async (query) => (await runJson(['search', query], { cwd })).results.map(({ url }) => url);
  expect(await urlsOf('memo')).toHaveLength(2);
  expect(await urlsOf('date:20200101..20201231')).toEqual([site.url('/memo')]);
});

test('removed parts of a page are not searched, but their links are followed, as is an unnamed sitemap', async () => {
  const site = await startSite({
    '/': '<header>Switchboard <a href="/map">Map</a></header><main>Boiler</main><div class="promo">Raffle</div>',
    '/sitemap.xml': '<urlset><url><loc>/lonely</loc></url></urlset>',
    '/map': page('Floors'),
    '/lonely': page('Alone'),
  });
  const crawler = crawlerFor({ HttpPrefix: site.url(), Remove: ['header', '.promo'] });
  await crawler.index();
  expect(await crawler.paths()).toEqual(['/', '/lonely', '/map']);
  expect([
    await crawler.find('boiler'),
    await crawler.find('switchboard'),
    await crawler.find('raffle'),
  ]).toEqual([['/'], [], []]);
});

test('traps end, the real pages stay, the summary names the limits, and a second run goes no further', async () => {
  const real = Array.from({ length: 200 }, (_, index) => `/page/${index}`);
  const site = await startSite({
    '/': page('Home', '/events?month=0', '/echo?v=1', ...real),
    '/events': ({ url }) => {
      const month = Number(url.split('=')[1]);
      return page(`Month ${month}`, `?month=${month + 1}`, `?month=${month - 1}`);
    },
    '/echo': ({ url }) => page(`Echo ${url}`, `${url}&v=1`),
    ...Object.fromEntries(real.map((path) => [path, page(`Real ${path}`)])),
  });
  const crawler = crawlerFor({ HttpPrefix: site.url() });

  const { status, report } = await crawler.index();
  const paths = await crawler.paths();
  expect(status).toBe(0);
  expect(paths).toEqual(expect.arrayContaining(real));
  expect(paths.length).toBeLessThan(500);
  expect(report).toMatch(/\/events\?month=\*.*Limits.BarrenPages/);
  expect(report).toContain('Limits.SegmentRepeats');
  await crawler.index('--full');
  expect(await crawler.paths()).toEqual(paths);
});
