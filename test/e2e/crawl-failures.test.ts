import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { runJson } from '../support/cli.js';
import { crawlerFor } from '../support/crawler.js';
import { articles, makeCrawl } from '../support/indexing.js';
import { page, redirect, startSite } from '../support/site.js';

const pathsUpTo = (count) => Array.from({ length: count }, (_, index) => `/${index}`);
const pagesAt = (paths) => Object.fromEntries(paths.map((path) => [path, page(`Original ${path}`)]));
const tagged = (etag, body) => ({ headers: { etag }, body });
const silence = () => {};

test('a rerun downloads only what has changed, also behind an unchanged page', async () => {
  const dated = { headers: { 'last-modified': 'Mon, 01 Jan 2024 00:00:00 GMT' }, body: page('Dated') };
  const site = await startSite({
    '/': tagged('"1"', page('Home', '/a', '/b')),
    '/a': tagged('"1"', page('Walrus')),
    '/b': dated,
  });
  const crawler = crawlerFor({ HttpPrefix: site.url() });
  await crawler.index();
  site.requests.length = 0;
  site.routes['/a'] = tagged('"2"', page('Narwhal'));
  await crawler.index();

  expect(site.requests.filter(({ status }) => status === 200).map(({ path }) => path)).toEqual(['/a']);
  expect(await crawler.paths()).toEqual(['/', '/a', '/b']);
  expect([await crawler.find('narwhal'), await crawler.find('walrus')]).toEqual([['/a'], []]);
});

test('a demand to log in removes a page, but not a timeout, a 500, a cut download or a first 302', async () => {
  const paths = pathsUpTo(8);
  const site = await startSite({
    '/': page('Home', '/hub'),
    '/hub': page('Hub', ...paths),
    ...pagesAt(paths),
  });
  const crawler = crawlerFor({ HttpPrefix: site.url(), HttpOptions: { Timeout: 3, Retries: 0 } });
  await crawler.index();

  const healthy = { ...site.routes };
  Object.assign(site.routes, {
    '/hub': silence,
    '/0': (_, response) => {
      response.writeHead(200, { 'content-length': 80_000, 'content-type': 'text/html', etag: '"new"' });
      response.write(page('Fragment'), () => response.destroy());
    },
    '/1': { status: 500 },
    '/2': redirect('/login?next=2'),
    '/3': '<form><input name="user"><input type="password" name="password"><button>Sign in</button></form>',
    '/4': redirect('/', 302),
    '/5': redirect('/portal'),
    '/portal':
      '<form><input name="user"><input type="password" name="password"><button>Enter</button></form>',
  });
  expect((await crawler.index()).report).toMatch(/\/hub: timeout/);
  expect(await crawler.find('original')).toEqual(['/0', '/1', '/4', '/6', '/7']);
  expect(await crawler.find('hub')).toContain('/hub');

  Object.assign(site.routes, healthy, { '/0': tagged('"new"', page('Whole')), '/7': { status: 404 } });
  await crawler.index();
  expect(await crawler.find('whole')).toEqual(['/0']);
  expect(await crawler.paths()).toEqual(['/', ...paths.slice(0, 7), '/hub']);
});

test('a site that goes down in mid-run fails the run and loses nothing', async () => {
  const paths = pathsUpTo(100);
  const site = await startSite({ '/': page('Home', ...paths), ...pagesAt(paths) });
  const crawler = crawlerFor({ HttpPrefix: site.url() });
  await crawler.index();

  site.routes['/30'] = () => void site.close();
  expect(await crawler.index()).toMatchObject({
    status: 1,
    report: expect.stringContaining(`${site.origin} is down`),
  });
  expect(await crawler.paths()).toHaveLength(101);
});

test('a site that drops every connection from page 300 on gets few more, and the next run catches up', async () => {
  const { index, site } = await makeCrawl(articles(1000), { HttpOptions: {} });
  await index.run();
  const revised = Object.entries(articles(1000)).map(([path, body]) => [path, `${body}<p>revised</p>`]);
  const routes = Object.fromEntries(revised);
  const total = async (word) => (await runJson(['search', `+${word}`], { cwd: index.folder })).total;

  site.requests.length = 0;
  site.routes = {
    '*': ({ url, socket }) =>
      site.requests.length > 300 ? void socket.destroy() : (routes[url] ?? { status: 404 }),
  };
  expect((await index.run()).areas).toMatchObject([{ status: 'incomplete', removed: 0 }]);
  expect(site.requests.length).toBeLessThan(400);
  expect(await total('article')).toBe(1000);

  site.routes = routes;
  expect(await index.run()).toMatchObject({ complete: true, failed: 0 });
  expect(await total('revised')).toBe(1001);
});

test('endless, dripping, silent and explosive answers each end with a reason, and the rest is indexed', async () => {
  const streaming = (chunk, pause) => (_, response) => {
    response.writeHead(200, { 'content-type': 'text/html' });
    const timer = setInterval(() => response.write(chunk), pause);
    response.on('close', () => clearInterval(timer));
  };
  const gzipMember = gzipSync(Buffer.alloc(16_000_000, 'a'));
  const site = await startSite({
    '/': page('Home', '/endless', '/drip', '/silent', '/bomb', '/video', '/fine'),
    '/endless': streaming('<p>more'.repeat(100_000), 1),
    '/drip': streaming('a', 100),
    '/silent': silence,
    '/bomb': { headers: { 'content-encoding': 'gzip' }, body: Buffer.concat(Array(125).fill(gzipMember)) },
    '/video': (_, response) =>
      void response.writeHead(200, { 'content-type': 'video/mp4' }).write('x'.repeat(1e6)),
    '/fine': page('Fine'),
  });
  const area = { HttpPrefix: site.url(), HttpOptions: { Timeout: 4, Retries: 0 } };
  const crawler = crawlerFor(area, { Limits: { DocumentSize: 3_000_000 } });

  expect((await crawler.index()).status).toBe(0);
  expect(await crawler.paths()).toEqual(['/', '/fine']);
  const causes = {
    '/endless': 'too-large',
    '/bomb': 'too-large',
    '/drip': 'timeout',
    '/silent': 'timeout',
    '/video': 'unsupported',
  };
  for (const [path, cause] of Object.entries(causes)) {
    expect(await crawler.explain(site.url(path))).toMatchObject({ cause });
  }
});

test('a host that asks for mercy gets it and loses no page, while another keeps its pace', async () => {
  const paths = pathsUpTo(5);
  const fast = await startSite({ '/': page('Fast', ...paths), ...pagesAt(paths) });
  const tired = await startSite({ '/robots.txt': '' });
  tired.routes['*'] = ({ url }) => {
    const lastSecond = tired.requests.filter(({ time }) => time > performance.now() - 1000);
    if (lastSecond.length > 2) return { status: 429, headers: { 'retry-after': '2' } };
    return url === '/sitemap.xml' ? { status: 404 } : page(`Tired ${url}`, ...paths);
  };
  const crawler = crawlerFor([{ HttpPrefix: tired.url() }, { HttpPrefix: fast.url() }]);

  expect((await crawler.index()).status).toBe(0);
  expect(await crawler.paths()).toHaveLength(12);
  const refusal = tired.requests.findLastIndex(({ status }) => status === 429);
  expect(tired.requests[refusal + 1].time - tired.requests[refusal].time).toBeGreaterThan(1950);
  expect(fast.requests.at(-1).time).toBeLessThan(tired.requests.at(-2).time);
});
