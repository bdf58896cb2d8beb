import { renameSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { errorResponse, searchResponse, suggestResponse } from '../../src/http/api/response-schemas.js';
import { html, manyFiles, send, serveIntranet } from './intranet.js';

const WIKI = 'https://wiki.example.test';
let site;

beforeAll(async () => {
  site = await serveIntranet(
    {
      'share/leave.html': html('Отпуска', '<p>Заявление на отпуск подают за две недели.</p>'),
      ...manyFiles('share', 12, 'Parking permit'),
    },
    { Server: { CorsOrigins: WIKI } },
  );
});

describe('/search', () => {
  test('answers in the shape that /openapi.json describes, with marks as offsets', async () => {
    const body = (await site.get('/search', { text: 'отпуск', explain: 1, group: 'area' })).json();
    const [{ text, marks }] = searchResponse.parse(body).results[0].snippets;
    expect(text.slice(...marks[0])).toBe('отпуск');
    expect(body).toMatchObject({ total: 1, totalGroups: 1, relaxed: false, correction: null });
  });

  test('q is another name for text, p counts from 0, and an empty parameter is an absent one', async () => {
    const count = async (query) =>
      (await site.get('/search', { q: 'parking', ...query })).json().results.length;
    expect(await count({ p: '', numdoc: '', how: '' })).toBe(10);
    expect(await count({ p: 1 })).toBe(2);
    expect(await count({ p: 2, numdoc: 5, how: 'tm' })).toBe(2);
    expect(await count({ filter: 'mime:html' })).toBe(0);
  });

  test('a query from a form in windows-1251 is understood', async () => {
    expect((await send(`${site.url}/search?text=%EE%F2%EF%F3%F1%EA`)).json().total).toBe(1);
  });

  test.each([
    ['p=-1', 'p'],
    ['p=1.5', 'p'],
    ['p=first', 'p'],
    ['numdoc=0', 'numdoc'],
    ['numdoc=101', 'numdoc'],
    ['how=best', 'how'],
    ['text=again', 'text'],
    ['explain=perhaps', 'explain'],
  ])('%s is a 400 that names %s', async (parameter, name) => {
    const answer = await send(`${site.url}/search?text=parking&${parameter}`);
    expect(answer.status).toBe(400);
    expect(errorResponse.parse(answer.json()).error.message).toContain(`"${name}"`);
  });

  test.each([
    ['a 100 KB query', { text: 'word '.repeat(20_000) }, 400],
    ['2,000 alternatives', { text: 'a | '.repeat(2000) }, 400],
    ['5,000 opening brackets', { text: '('.repeat(5000) }, 400],
    ['a lone star', { text: '*' }, 200],
    ['page 1,000,000', { text: 'parking', p: 1_000_000 }, 400],
    ['the longest query in Cyrillic', { text: 'ж'.repeat(4096) }, 200],
  ])('%s gets an answer or a clear refusal on every route', async (_, query, status) => {
    const answers = await Promise.all([
      site.get('/search', query),
      site.get('/', query, { accept: 'text/html' }),
      site.get('/xmlsearch', { query: query.text, page: query.p ?? 0 }),
    ]);
    expect(answers.map((answer) => answer.status)).toEqual([status, status, status]);
    expect((await site.get('/search', { text: 'parking' })).json().total).toBe(12);
  });
});

test('/suggest gives titles, also in the form that browsers read', async () => {
  const { suggestions } = suggestResponse.parse((await site.get('/suggest', { text: 'отп' })).json());
  expect(suggestions).toContainEqual({ text: 'Отпуска', url: site.fileUrl('share/leave.html') });
  const forBrowser = (await site.get('/suggest', { text: 'отп', format: 'opensearch' })).json();
  expect(forBrowser).toEqual(['отп', expect.arrayContaining(['Отпуска'])]);
});

test('/openapi.json states the limits that requests are held to, and only routes that exist', async () => {
  const { paths } = (await site.get('/openapi.json')).json();
  expect(paths['/search'].get.parameters.find(({ name }) => name === 'numdoc')).toMatchObject({
    required: false,
    schema: { type: 'integer', minimum: 1, maximum: 100, default: 10 },
  });
  expect(paths['/file'].get.parameters).toMatchObject([{ name: 'url', required: true }]);
  for (const [path, operations] of Object.entries(paths)) {
    const method = Object.keys(operations)[0].toUpperCase();
    expect((await send(site.url + path, { method })).status, path).not.toBe(404);
  }
});

test.each([
  ['/no/such/page', 404],
  ['/nothing', 404],
  ['/assets/..%2F..%2Fpackage.json', 404],
  ['/%zz', 400],
  [`/search?text=${'a'.repeat(140_000)}`, 431],
])('an error is JSON with a code and a message (%#)', async (path, status) => {
  const answer = await send(site.url + path);
  expect(answer.status).toBe(status);
  expect(errorResponse.parse(answer.json()).error.code).not.toBe('');
});

test('no query string makes a route fail', async () => {
  const paths = [
    '/',
    '/search',
    '/suggest',
    '/xmlsearch',
    '/document',
    '/preview',
    '/file',
    '/picture',
    '/open',
    '/login',
    '/admin',
  ];
  const names = [
    'text',
    'query',
    'p',
    'url',
    'filter',
    'groupby',
    'sortby',
    'lang',
    'next',
    'xml',
    '__proto__',
  ];
  const value = fc.oneof(
    fc.string({ unit: 'binary' }).map(encodeURIComponent),
    fc.constantFrom('parking', 'yes', '1', '%', '%00', '%ED%A0%80', 'file:///', 'attr=d.mode=', 'date:2'),
  );
  const query = fc.array(fc.tuple(fc.constantFrom(...names), value), { maxLength: 4 });
  const neverFails = fc.asyncProperty(fc.constantFrom(...paths), query, async (path, pairs) => {
    const url = `${site.url}${path}?${pairs.map((pair) => pair.join('=')).join('&')}`;
    expect((await send(url, { headers: { accept: 'text/html', ...site.admin } })).status).toBeLessThan(500);
  });
  await fc.assert(neverFails, { seed: 6, numRuns: 400 });
});

test('only the listed origins may read the API, and no origin may read a page', async () => {
  const allowed = async (path, origin) =>
    (await site.get(path, {}, { origin })).headers['access-control-allow-origin'];
  expect(await allowed('/search', WIKI)).toBe(WIKI);
  expect(await allowed('/search', 'https://other.example.test')).toBeUndefined();
  expect(await allowed('/admin', WIKI)).toBeUndefined();
  const headers = { origin: WIKI, 'access-control-request-method': 'GET' };
  expect((await send(`${site.url}/search`, { method: 'OPTIONS', headers })).status).toBe(204);
});

test('every answer has the security headers', async () => {
  for (const path of ['/', '/search', '/nothing']) {
    expect((await site.get(path)).headers).toMatchObject({
      'content-security-policy': expect.stringContaining("default-src 'self'"),
      'x-content-type-options': 'nosniff',
      'cache-control': expect.stringContaining('private'),
    });
  }
});

test('/metrics counts requests by route, and holds no query', async () => {
  await site.get('/search', { text: 'zeppelin' });
  const { text } = await site.get('/metrics', {}, site.admin);
  expect(text).toMatch(
    /^yserver_http_request_duration_seconds_count\{route="\/search",status="200"\} [1-9]/m,
  );
  expect(text).toContain('yserver_index_documents 13');
  expect(text).not.toContain('zeppelin');
});

test('past RequestsPerSecond a caller gets 429, while others are served; 0 lifts the limit', async () => {
  const burst = () => Promise.all(Array.from({ length: 40 }, () => site.get('/healthz')));
  await site.reload({ Limits: { RequestsPerSecond: 1 } });
  const refused = (await burst()).find(({ status }) => status === 429);
  expect(refused.headers['retry-after']).toBe('1');
  expect(refused.json().error.code).toBe('rate-limited');
  await expect
    .poll(async () => (await site.get('/healthz', {}, site.admin)).status, {
      interval: 1100,
      timeout: 20_000,
    })
    .toBe(200);
  await site.reload({ Limits: { RequestsPerSecond: 0 } });
  expect((await burst()).filter(({ status }) => status !== 200)).toEqual([]);
});

test('/search and /healthz answer 503 while the index is away, and name no path', async () => {
  const { indexDir } = site.config;
  const status = async (path) => (await site.get(path, { text: 'parking' })).status;
  renameSync(indexDir, `${indexDir}-away`);
  await expect.poll(() => status('/healthz'), { timeout: 20_000 }).toBe(503);
  expect(await status('/search')).toBe(503);
  expect((await site.get('/healthz')).text).not.toContain(indexDir);
  renameSync(`${indexDir}-away`, indexDir);
  await expect.poll(() => status('/search'), { timeout: 20_000 }).toBe(200);
});
