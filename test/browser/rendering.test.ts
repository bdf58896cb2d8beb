// Needs Chromium on PATH.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { build } from 'vite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempFolder } from '../support/folders.js';
import { makeCrawl, TestIndex } from '../support/indexing.js';
import { page, redirect, startSite } from '../support/site.js';

/** A shell whose script is the body of an async function that gives the page's markup. */
const app = (script: string) =>
  `<!doctype html><title>App</title><div id=app></div>
  <script>(async () => { ${script} })().then((html) => { app.innerHTML = html; })</script>`;
const fetching = (path: string) => app(`return (await fetch('${path}')).text()`);
const attempt = (call: string) => `await ${call}.then((answer) => answer.text()).catch(() => 'refused')`;

test('a docsify site gives its pages, as a reader opens them, after nothing but init', async () => {
  const script = createRequire(import.meta.url).resolve('docsify/lib/docsify.min.js');
  const site = await startSite({
    '/': `<!doctype html><meta charset=utf-8><div id="app"></div>
      <script>window.$docsify = { name: 'Handbook', loadSidebar: true, subMaxLevel: 2 }</script>
      <script src="docsify.js"></script>`,
    '/docsify.js': readFileSync(script),
    '/_sidebar.md': '* [Menuword](/)\n* [Deploy](deploy.md)\n* [Отпуск](отпуск.md)',
    '/README.md': '# Welcome\nStart with [the steps](deploy.md#steps), or [this](gone.md).',
    '/deploy.md': '# Deploy\n## Steps\nPush the blue button, then [roll back](ops/undo.md).',
    '/ops/undo.md': '# Undo\nPull the red lever.',
    '/отпуск.md': '# Отпуск\nЗаявление подают заранее.',
  });
  const cwd = tempFolder();
  await runCli(['init', site.url()], { cwd });
  expect(await runCli(['index'], { cwd })).toMatchObject({ status: 0 });
  const find = async (word) =>
    JSON.parse((await runCli(['search', `+${word}`, '--json'], { cwd })).stdout).results.map(({ url }) =>
      decodeURI(url.slice(site.origin.length)),
    );
  expect(await Promise.all(['welcome', 'blue', 'lever', 'заявление', 'menuword'].map(find))).toEqual([
    ['/'],
    ['/#/deploy'],
    ['/#/ops/undo'],
    ['/#/отпуск'],
    [],
  ]);
  const explain = async (path) => (await runCli(['explain', site.url(path)], { cwd })).stdout;
  expect(await explain('/#/gone')).toContain('soft 404');
  expect(await explain('/#/deploy')).toContain('rendered');
  expect(site.requested().filter((path) => path === '/docsify.js')).toHaveLength(1);
});

test('an app that Vite has built is searchable, with its lazy chunks, and without its copies and dead routes', async () => {
  const root = tempFolder({
    'index.html': '<title>Portal</title><div id="app"></div><script type="module" src="/main.js"></script>',
    'main.js': `const views = { '/': () => import('./home.js'), '/start': () => import('./home.js'), '/staff': () => import('./staff.js') };
      const view = await views[location.pathname]?.();
      app.innerHTML = '<nav><a href=/start>Start</a> <a href=/staff>Staff</a> <a href=/old>Old</a></nav>' +
        (view ? await view.default() : '<p>Sorry, we cannot find that.</p>');`,
    'home.js': "import './home.css'; export default () => '<h1>Canteen</h1><p>It opens at noon</p>';",
    'home.css': 'p { color: red }',
    'staff.js': "export default async () => (await (await fetch('/api/staff')).json()).join(', ');",
  });
  await build({ root, logLevel: 'silent', configFile: false });
  const built = (path) => readFileSync(join(root, 'dist', path));
  const { index } = await makeCrawl({
    '/api/staff': '["Petrova", "Ivanov"]',
    '*': ({ url }) => built(url.startsWith('/assets/') ? url : 'index.html'),
  });
  expect(await index.run()).toMatchObject({ complete: true });
  expect(index.urls()).toEqual(['/', '/staff']);
  expect([await index.find('canteen'), await index.find('petrova')]).toEqual([['/'], ['/staff']]);
  expect(await index.results('noon')).toMatchObject([{ title: 'Canteen — Portal' }]);
  expect([index.explain('/start').cause, index.explain('/old').cause]).toEqual(['duplicate', 'not-found']);
});

test('text counts however it arrives, and a script may redirect', async () => {
  const routes = {
    '/timer': app("await new Promise((go) => setTimeout(go, 700)); return 'arrived by timer'"),
    '/shadow': app(
      "app.attachShadow({ mode: 'closed' }).innerHTML = 'arrived <slot></slot>'; return 'in a slot'",
    ),
    '/moved-data': fetching('/data'),
    '/post': app("return (await fetch('/graphql', { method: 'POST', body: 'by post' })).text()"),
    '/clock': app("setInterval(() => app.append(' tick'), 20); alert('hello'); return 'arrived on time'"),
    '/jump': "<script>location.href = '/landing'</script>",
  };
  const { index } = await makeCrawl({
    ...routes,
    '/': page('front', ...Object.keys(routes)),
    '/data': redirect('/data2', 302),
    '/data2': 'arrived by a redirect',
    '/graphql': async (request) => `arrived ${(await request.toArray()).join('')}`,
    '/landing': page('arrived by a jump'),
  });
  expect(await index.run()).toMatchObject({ failed: 0 });
  expect(await index.find('arrived')).toEqual([
    '/clock',
    '/landing',
    '/moved-data',
    '/post',
    '/shadow',
    '/timer',
  ]);
  expect([await index.find('in a slot'), await index.find('by post')]).toEqual([['/shadow'], ['/post']]);
});

test('Always renders a page that has text of its own, and Never renders none', async () => {
  const routes = { '/': `${page('plain')}<script>document.write('scripted')</script>` };
  for (const [Render, found] of [
    ['Auto', []],
    ['Always', ['/']],
  ]) {
    const { index } = await makeCrawl(routes, { Render });
    await index.run();
    expect(await index.find('scripted')).toEqual(found);
  }
});

test('a page is rendered again though its shell is unchanged, and keeps its text when that fails', async () => {
  const shell = app(
    "const answer = await fetch('/data'); return answer.ok ? answer.text() : 'Something went wrong'",
  );
  const { site, index } = await makeCrawl({
    '/': { headers: { etag: '"1"' }, body: shell },
    '/data': 'first',
  });
  await index.run();
  site.routes['/data'] = 'second';
  expect(await index.run()).toMatchObject({ updated: 1 });

  site.routes['/data'] = { status: 503 };
  await index.run();
  expect(index.explain('/').reason).toMatch(/older copy.*\/data answers HTTP 503/);
  site.routes['/data'] = 'third';
  for (const Browser of ['./no-such-browser', process.execPath]) {
    await index.configure({ IndexedArea: { HttpPrefix: site.url() }, Browser });
    expect((await index.run()).notes.join()).toContain('1 page needs a browser');
    expect(await index.find('second')).toEqual(['/']);
  }
});

test('a page that hangs or eats memory costs only itself', async () => {
  const routes = {
    '/spin': app('for (;;);'),
    '/spin-on-leaving': app("onpagehide = () => { for (;;); }; return 'healthy, until it is left'"),
    '/buffers': app(
      'const kept = []; for (;;) kept.push(new Uint8Array(2e7).fill(1)), await new Promise((go) => setTimeout(go, 30));',
    ),
    ...Object.fromEntries([...'abcdefgh'].map((name) => [`/${name}`, app(`return 'healthy ${name}'`)])),
  };
  const { site, index } = await makeCrawl({ ...routes, '/': page('front', ...Object.keys(routes)) });
  const Limits = { RenderTime: 20, ParseMemory: '200MB' };
  await index.configure({ IndexedArea: { HttpPrefix: site.url() }, Limits });
  await index.run();
  expect(await index.find('healthy')).toHaveLength(9);
  expect(index.explain('/spin').reason).toContain('RenderTime');
  expect(index.urls('failed')).toEqual(['/buffers', '/spin']);
});

describe("the browser obeys the crawler's rules", () => {
  test('robots.txt, the pace and the proxy', async () => {
    const site = await startSite();
    const routes = {
      '/robots.txt': 'User-agent: *\nDisallow: /closed',
      '/': app(`return Promise.all(['/a', '/b', '/closed'].map(async (path) => ${attempt('fetch(path)')}))`),
      '/a': 'alpha',
      '/b': 'beta',
    };
    const proxy = await startSite({ '*': ({ url }) => routes[new URL(url).pathname] ?? { status: 404 } });
    const HttpOptions = { ProxyUrl: proxy.origin, Delay: 0.2 };
    const index = await TestIndex.create(site.origin, {
      IndexedArea: { HttpPrefix: site.url(), HttpOptions },
    });
    await index.run();
    expect(await index.find('alpha beta refused')).toEqual(['/']);
    expect(site.requests).toEqual([]);
    const gaps = proxy.requests.slice(1).map(({ time }, n) => time - proxy.requests[n].time);
    expect(Math.min(...gaps)).toBeGreaterThan(190);
  });

  test('no private address outside the config, by any means', async () => {
    let connections = 0;
    const outsider = createServer((socket) => {
      connections++;
      socket.destroy();
    });
    await once(outsider.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void outsider.close());
    const address = `//127.0.0.1:${outsider.address().port}/`;
    const worker = `new Worker(URL.createObjectURL(new Blob(["fetch('http:${address}')"])))`;
    const { index } = await makeCrawl({
      '/': `<link rel=preconnect href=${address}><iframe src=${address}></iframe><img src=${address}>${app(`
        ${worker}; navigator.sendBeacon('${address}'); new EventSource('${address}');
        await new Promise((go) => { new WebSocket('ws:${address}').onclose = go; });
        return [${attempt(`fetch('${address}')`)}, ${attempt("fetch('/away')")}]`)}`,
      '/away': redirect(`http:${address}`, 302),
    });
    await index.run();
    expect(await index.find('refused refused')).toEqual(['/']);
    expect(connections).toBe(0);
  });

  test.each([
    [false, ['GET /', 'GET /mine']],
    [true, ['GET /', 'GET /mine', 'POST /save', 'GET /logout']],
  ])(
    'credentials stay at home, and with FollowActionLinks: %s it asks %j',
    async (FollowActionLinks, asked) => {
      const other = await startSite({
        '/data': { headers: { 'access-control-allow-origin': '*' }, body: 'shared' },
      });
      const calls = ["fetch('/mine')", "fetch('/save', { method: 'POST' })", "fetch('/logout')"];
      calls.push(
        `fetch('${other.url('/data')}', { credentials: 'include' })`,
        `fetch('${other.url('/data')}')`,
      );
      const script = `document.cookie = 'own=1'; return '<button onclick="fetch(1)">Go</button>' + [${calls.map(attempt)}]`;
      const { site, index } = await makeCrawl({
        '/': { headers: { 'set-cookie': 'session=1' }, body: app(script) },
        '/mine': 'personal',
        '/save': 'saved',
        '/logout': 'bye',
      });
      const signedIn = {
        HttpOptions: { Authorization: { Token: 't0ken' } },
        FollowActionLinks,
        Access: 'staff',
      };
      const assets = { HttpPrefix: other.url(), Options: 'NoindexNofollow' };
      await index.configure({ IndexedArea: [{ HttpPrefix: site.url(), ...signedIn }, assets] });
      await index.run();
      expect([await index.find('personal'), await index.find('shared')]).toEqual([['/'], ['/']]);
      const pages = site.requests.filter(({ path }) => site.requested().includes(path));
      expect(pages.map(({ method, path }) => `${method} ${path}`)).toEqual(asked);
      expect(pages[1].headers).toMatchObject({ authorization: 'Bearer t0ken', cookie: 'own=1; session=1' });
      expect(other.requests.filter(({ headers }) => headers.authorization || headers.cookie)).toEqual([]);
    },
  );

  test('an open page gets nothing from a closed area', async () => {
    const calls = ["fetch('/hr/pay.md')", "fetch('/HR/pay.md')"].map(attempt);
    const { site, index } = await makeCrawl({ '/': app(`return [${calls}]`), '*': 'salaries' });
    await index.configure({
      IndexedArea: [{ HttpPrefix: site.url() }, { HttpPrefix: site.url('/hr/'), Access: 'hr' }],
    });
    await index.run();
    expect(await index.find('refused refused')).toEqual(['/']);
  });
});

test('a run that is stopped does not wait for a page in the browser', async () => {
  const stopping = new AbortController();
  const { index } = await makeCrawl({ '/': fetching('/never'), '/never': () => stopping.abort() });
  expect(await index.run({ signal: stopping.signal })).toMatchObject({
    interrupted: true,
    added: 0,
    failed: 0,
  });
});
