import { get } from 'node:http';
import { expect, test, vi } from 'vitest';
import { ThreadedSearcher } from '../../src/search/threads/threaded-searcher.js';
import { SHARE, serveIntranet } from './intranet.js';

const FILES = Object.fromEntries(
  Array.from({ length: 12 }, (_, n) => [
    `share/log${n}.txt`,
    `start${n} ${'10 20 info sent to 10 staff\n'.repeat(10_000)}`,
  ]),
);
const WIDE = `(${Array(200).fill('10').join('|')}) /9 info`;
/** Every operator has to go through every word of every log. */
const CHAIN = Array(16).fill('(s*|t*|10|20|info)').join(' /999 ');

function serve(SearchTime: number) {
  return serveIntranet(FILES, { IndexedArea: SHARE, Limits: { SearchTime } });
}

test('a search or a stored copy that passes SearchTime is refused, until a reload allows more', async () => {
  const site = await serve(60);
  const { results, total } = JSON.parse((await site.get('/search', { text: WIDE })).text);
  expect(total).toBe(12);
  await site.reload({ Limits: { SearchTime: 0.002 } });
  for (const [path, query] of [
    ['/search', {}],
    ['/document', { url: results[0].url }],
  ]) {
    const { status, text } = await site.get(path, { ...query, text: CHAIN });
    expect([status, JSON.parse(text).error.code]).toEqual([400, 'query-too-costly']);
  }
});

test.each(['search', 'markedDocument'])(
  '%s stops when its caller hangs up, and others are served meanwhile',
  async (method) => {
    const site = await serve(600);
    const [{ url }] = JSON.parse((await site.get('/search', { text: 'start0' })).text).results;
    const read = vi.spyOn(ThreadedSearcher.prototype, method);
    const path = method === 'search' ? '/search' : '/document';
    const request = get(
      `${site.url.replace(/\/$/, '')}${path}?${new URLSearchParams({ url, text: CHAIN })}`,
    ).on('error', () => {});
    await vi.waitUntil(() => read.mock.calls.length > 0, { timeout: 60_000, interval: 1 });
    const outcome = read.mock.results[0].value.catch((error) => error.code);
    expect((await site.get('/healthz')).status).toBe(200);
    request.destroy();
    expect(await outcome).toBe('abandoned');
    read.mockRestore();
  },
);
