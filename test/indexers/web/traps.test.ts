import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Traps } from '../../../indexers/web/traps/traps.js';
import { DEFAULT_LIMITS } from '../../../src/core/limits.js';
import { normalizeUrl } from '../../../src/core/url.js';
import { makeCrawl } from '../../support/indexing.js';
import { page } from '../../support/site.js';

const GIVE_UP = 40_000;

/** Walks a generated site breadth first. `pageAt` gives a page's text, then its links. */
function walk(start: string, pageAt: (url: URL, number: number) => string[], limits = {}) {
  const traps = new Traps({ ...DEFAULT_LIMITS, ...limits });
  const queue = new Set([`http://a.test${start}`]);
  let fetched = 0;
  for (const url of queue) {
    if (traps.verdict({ url, depth: 0, prefix: '', state: 'queued' })) continue;
    if (++fetched === GIVE_UP) break;
    const [text, ...hrefs] = pageAt(new URL(url), Number(/-?\d+/.exec(url)?.[0]));
    const links = [...new Set(hrefs.map((href) => normalizeUrl(href, url)))].filter(
      (link) => !queue.has(link),
    );
    for (const link of links) queue.add(link);
    const hashes = { textHash: crc32(text), wordsHash: crc32(text.replace(/\d/g, '')) };
    traps.observe(url, { links, isLoginForm: false, ...hashes }, links, text);
  }
  return { fetched, notes: traps.notes().join('\n') };
}

const wordFor = (value) => [...String(crc32(String(value)))].map((digit) => 'abcdefghij'[digit]).join('');
const range = (count: number, from = 0) => Array.from({ length: count }, (_, index) => from + index);

function facets({ searchParams, search }: URL) {
  const links = range(6).flatMap((facet) =>
    range(5).map((value) => {
      const changed = new URLSearchParams(searchParams);
      changed.set(`f${facet}`, `v${value}`);
      return `?${changed}`;
    }),
  );
  return [wordFor(search), ...links];
}

function days({ pathname }: URL) {
  const day = (offset) =>
    new Date(Date.parse(pathname.slice(5)) + offset * 86_400_000).toISOString().slice(0, 10);
  return [`No events on ${new Date(pathname.slice(5)).toDateString()}`, day(1), day(-1), day(30), day(-30)];
}

const figures = (url) => `Sold ${crc32(url.href) % 900}, returned ${crc32(url.pathname) % 70}`;
const nextDay = (url) => days(url)[1];
const prose = (n) => `A note about ${wordFor(n)} and ${wordFor(-n)}`;

describe('a trap ends by itself', () => {
  test.each([
    [
      'a calendar',
      '/events?month=0',
      300,
      '/events?month=*',
      (_, n) => [`Month ${n}`, `?month=${n + 1}`, `?month=${n - 1}`],
    ],
    ['a calendar of days', '/day/2026-01-01', 1500, '/day/*-*-*', days],
    ['a calendar with ever new words', '/e?week=0', 2100, 'dates', (_, n) => [wordFor(n), `?week=${n + 1}`]],
    [
      'a pager with no last page',
      '/list?page=1',
      1100,
      'repeat another page',
      (_, n) => ['Nothing', `?page=${n + 1}`],
    ],
    [
      'a calendar that names its neighbours and the time',
      '/cal?year=2026&month=1',
      400,
      'calendar',
      ({ searchParams }) => {
        const [year, month] = ['year', 'month'].map((name) => Number(searchParams.get(name)));
        const name = (offset) => new Date(year, month + offset).toLocaleString('ru', { dateStyle: 'full' });
        const next = month === 12 ? `?year=${year + 1}&month=1` : `?year=${year}&month=${month + 1}`;
        return [`${name(-1)} ${name(0)} ${name(1)} ${range(28 + (month % 4), 1)} 0.0${year * month} s`, next];
      },
    ],
    [
      'a calendar of random figures',
      '/day/2026-01-01',
      5000,
      'years ahead',
      (url) => [figures(url), nextDay(url)],
    ],
    ['a counter', '/n/1', 2100, '/n/*', (_, n) => [`Number ${n}`, `${n + 1}`]],
    ['a chain of ever new words', '/n/1', 10_200, '/n/*', (_, n) => [wordFor(n), `${n + 1}`]],
    ['a relative link under any path', '/a/', 5, 'SegmentRepeats', () => ['Same', 'docs/']],
    [
      'five of them',
      '/a/',
      10_000,
      'longer paths',
      (url) => [wordFor(url), ...'bcdef'].map((name) => `${name}/`),
    ],
    [
      'a parameter added again and again',
      '/echo?v=1',
      4,
      'SegmentRepeats',
      (url) => [wordFor(url), `${url}&v=1`],
    ],
    [
      'a new parameter each time',
      '/echo?a=1',
      33,
      'QueryParameters',
      (url) => ['x', `${url}&${wordFor(url)}=1`],
    ],
    [
      'a growing value',
      '/go?to=x',
      250,
      'UrlLength',
      (url) => [wordFor(url), `?to=${encodeURIComponent(url.href)}`],
    ],
    ['mixes of filters', '/shop', 3000, 'mixes', facets],
    [
      'a new token in each link',
      '/p?t=a',
      1500,
      '/p?t=*',
      (url) => ['Same', ...range(3).map((n) => `?t=${wordFor(url + n)}`)],
    ],
  ])('%s', (_, start, most, named, pageAt) => {
    const { fetched, notes } = walk(start, pageAt);
    expect(fetched).toBeLessThanOrEqual(most);
    expect(notes).toContain(named);
  });

  test('whatever else, at the limit of URLs of one pattern', () => {
    const { fetched, notes } = walk('/n/1', (_, n) => [wordFor(n), `${2 * n}`, `${2 * n + 1}`], {
      urlsPerPattern: 500,
    });
    expect(fetched).toBe(500);
    expect(notes).toContain('Limits.UrlsPerPattern: 500');
  });
});

describe('a large site stays whole', () => {
  const below = (limit, numbers, toLink) => numbers.filter((number) => number < limit).map(toLink);

  function forum({ searchParams }: URL) {
    const [topic, start] = ['t', 'start'].map((name) => Number(searchParams.get(name)));
    const pages = range(4).map((page) => `?f=1&t=${topic}&start=${page * 20}`);
    const topics = below(4000, start === 0 ? range(10, topic * 10) : [], (t) => `?f=1&t=${t}&start=0`);
    return [wordFor(`${topic} ${start}`), ...pages, ...topics];
  }

  function news({ pathname }: URL, n: number) {
    if (pathname !== '/news') return [`Item ${n}`];
    return [
      `Page ${n}`,
      ...below(3000, [n + 1], (next) => `?page=${next}`),
      ...range(3, n * 3).map((id) => `/item/${id}`),
    ];
  }

  test.each([
    [
      'a wiki of ?id=N',
      '/w?id=0',
      12_000,
      (_, n) => [wordFor(n), ...below(12_000, [2 * n + 1, 2 * n + 2], (id) => `?id=${id}`)],
    ],
    [
      'records that differ only in numbers',
      '/r/0',
      12_000,
      (_, n) => [`Order ${n}`, ...below(12_000, range(5, 5 * n), String)],
    ],
    ['a book with only "next" links', '/p/0', 5000, (_, n) => [wordFor(n), ...below(5000, [n + 1], String)]],
    ['a long book', '/p/0', 30_000, (_, n) => [prose(n), ...below(30_000, [n + 1], String)]],
    [
      'daily reports of figures',
      '/day/2015-01-01',
      3653,
      (url) => [figures(url), ...(nextDay(url) < '2025' ? [nextDay(url)] : [])],
    ],
    [
      'daily reports of one figure',
      '/day/2026-01-01',
      365,
      (url) => [`${url.pathname}: ${crc32(url.href)}`, ...(nextDay(url) < '2027' ? [nextDay(url)] : [])],
    ],
    [
      'dated articles',
      '/day/2015-01-01',
      3653,
      (url) => [prose(crc32(url.href)), ...(nextDay(url) < '2025' ? [nextDay(url)] : [])],
    ],
    ['a forum', '/topic?f=1&t=0&start=0', 16_000, forum],
    ['long pagination', '/news?page=0', 12_000, news],
    [
      'a diary of ten years',
      '/d?day=0',
      7300,
      (url, n) =>
        url.search
          ? [`Day ${n}`, `/post/${wordFor(n)}x${n}`, ...below(3650, [n + 1], (day) => `?day=${day}`)]
          : [wordFor(url)],
    ],
  ])('%s', (_, start, size, pageAt) => {
    expect(walk(start, pageAt)).toEqual({ fetched: size, notes: '' });
  });
});

test.each(['sitemap', 'hub'])('a cut lasts from run to run, until a %s lists the URL', async (lister) => {
  const month = ({ url }) => page('Nothing', `?month=${Number(url.split('=')[1]) + 1}`);
  const { site, index } = await makeCrawl({ '/': page('front', '/events?month=0'), '/events': month });
  await index.configure({ IndexedArea: { HttpPrefix: site.url() }, Limits: { BarrenPages: 5 } });
  await index.run();
  const [cut] = index.urls('skipped');
  expect(index.explain(cut).cause).toBe('trap');
  await index.run();
  expect(index.urls('skipped')).toEqual([cut]);

  site.routes[cut] = page('The last month');
  if (lister === 'sitemap') site.routes['/sitemap.xml'] = `<urlset><url><loc>${cut}</loc></url></urlset>`;
  else Object.assign(site.routes, { '/': page('front', '/all'), '/all': page('All months', cut) });
  expect((await index.run()).notes).toEqual([]);
  expect(await index.find('last month')).toEqual([cut]);
});

test('a year of daily reports that link only to their neighbours is indexed whole', async () => {
  const report = ({ url }) => {
    const day = new URL(url, 'http://a.test');
    return page(
      `Report for ${url.slice(5)}. ${figures(day)}`,
      ...(nextDay(day) < '2027' ? [nextDay(day)] : []),
    );
  };
  const { index } = await makeCrawl({
    '/': page('front', '/day/2026-01-01'),
    '/sitemap.xml': '',
    '/robots.txt': '',
    '*': report,
  });
  expect(await index.run()).toMatchObject({ added: 366, notes: [] });
});
