import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { facetFilter } from '../../src/search/facets.js';
import { makeConfig } from '../support/folders.js';
import { indexFiles, nameOf, page } from './support.js';

const POLICY =
  'Работникам предоставляется ежегодный оплачиваемый отпуск. Заявление подают руководителю за две недели до начала отпуска.';

/** Indexes the files with these dates of their last changes. */
async function indexDated(files: Record<string, [text: string, date: string]>, settings?: object) {
  const index = await indexFiles(
    { 'docs/.keep': '', ...Object.fromEntries(Object.entries(files).map(([name, [text]]) => [name, text])) },
    settings,
  );
  for (const [name, [, date]] of Object.entries(files))
    utimesSync(join(index.folder, name), new Date(date), new Date(date));
  await runIndex(index.config, { full: true });
  return index;
}

const pathsOf = ({ results }) => results.map(({ url }) => decodeURIComponent(url.split('/docs/')[1]));

describe('copies and editions', async () => {
  const edition = (more: string) => page('Положение об отпусках', `<p>${POLICY} ${more}`);
  const copies = Array.from({ length: 7 }, (_, n) => [
    `docs/d${n}/policy.html`,
    [edition('Перенос согласуют с отделом кадров заранее.'), '2026-03-01'],
  ]);
  const index = await indexDated({
    ...Object.fromEntries(copies),
    'docs/a.html': [edition(''), '2016-05-01'],
    'docs/b.html': [edition('Переноса нет.'), '2019-05-01'],
    'docs/c 2012.html': [edition('Без переноса.'), '2026-09-01'],
  });

  test('copies are one result, and the newest edition comes first, by the year that it names if it does', async () => {
    const response = await index.search('положение об отпусках');
    expect(pathsOf(response)).toEqual(['d0/policy.html', 'b.html', 'a.html', 'c 2012.html']);
    expect(response).toMatchObject({ total: 4, facets: { mime: [{ count: 4 }] } });
    expect(response.results.map((result) => result.copies.length)).toEqual([6, 0, 0, 0]);
    expect(response.results[0].copies[0].address).toBe(join(index.folder, 'docs/d1/policy.html'));
  });

  test('copies=all lists each by itself, and a filter decides which copy stands for the rest', async () => {
    const all = await index.search('положение об отпусках', { copies: 'all' });
    expect([all.total, all.results.flatMap((result) => result.copies)]).toEqual([10, []]);
    expect(pathsOf(await index.search('отпуск', { filters: ['folder:d3'] }))).toEqual(['d3/policy.html']);
  });

  test('a query that names a year finds that edition, and the parts of each score add up', async () => {
    expect((await index.ranked('положение об отпусках 2012'))[0]).toBe('c 2012');
    for (const { score, explanation } of (await index.search('отпуск', { explain: true })).results) {
      expect(explanation.reduce((sum, part) => sum + part.value, 0)).toBeCloseTo(score, 3);
    }
  });
});

test('many editions do not fill the page, and unlike texts under one title keep their order', async () => {
  const editions = Array.from({ length: 14 }, (_, n) => [
    `docs/e${n}.html`,
    [page('Отпуск', `<p>${POLICY} Срок ${n}.`), `${2010 + n}-01-01`],
  ]);
  const index = await indexDated({
    ...Object.fromEntries(editions),
    'docs/form.html': [page('Бланк', '<p>Образец заявления на отпуск.'), '2015-01-01'],
    'docs/best.html': [page('Новости', '<p>Парковка закрыта. Парковка у склада тоже.'), '2015-01-01'],
    'docs/newer.html': [
      page('Новости', '<p>Столовая работает до пяти, а парковка и спортзал круглые сутки.'),
      '2025-01-01',
    ],
  });
  const ranked = await index.ranked('отпуск');
  expect(ranked.slice(0, 2)).toEqual(['e13', 'e12']);
  expect(ranked.slice(0, 6)).toContain('form');
  expect(await index.ranked('парковка')).toEqual(['best', 'newer']);
});

describe('translations', async () => {
  const LOCALES = [
    'ar-MA',
    'ca-ES',
    'cs-CZ',
    'da-DK',
    'de-DE',
    'el-GR',
    'en-US',
    'es-ES',
    'fr-FR',
    'hr-HR',
    'it-IT',
    'ru-RU',
    'zh-CN',
  ];
  const chapter = (locale: string, n: number) =>
    page(`Part ${n}`, `<p>${'samba '.repeat(9 - n)}${'word '.repeat(5 * n)} ${locale.replace('-', '')}`);
  const chapters = LOCALES.flatMap((locale) =>
    [0, 1, 2, 3, 4, 5].map((n) => [`docs/${locale}/ch${n}.html`, chapter(locale, n)]),
  );
  const index = await indexFiles({
    ...Object.fromEntries(chapters),
    ...Object.fromEntries(
      LOCALES.map((locale) => [`docs/${locale}/same.html`, page('NFS', '<p>Untranslated')]),
    ),
    'docs/de/sharing.html': page('CIFS', '<p>CIFS teilt Dateien'),
    'docs/ru/sharing.html': page('Общие папки и CIFS', '<p>Файлами делятся через CIFS'),
    'docs/vpn.txt': 'Настройка vpn',
    'docs/vpn_en.txt': 'Setting up your own vpn',
    'docs/hr/plan.txt': 'roadmap roadmap',
    'docs/it/plan.txt': 'roadmap of servers',
  });

  test.each([
    ['ru', 'ru-RU'],
    ['de', 'de-DE'],
    ['sv', 'en-US'],
    [undefined, 'en-US'],
  ])('a reader of %s first gets each chapter in %s', async (language, locale) => {
    const paths = pathsOf(await index.search('samba', { language }));
    expect(paths.slice(0, 6)).toEqual([0, 1, 2, 3, 4, 5].map((n) => `${locale}/ch${n}.html`));
    expect(pathsOf(await index.search('nfs', { language }))).toEqual([`${locale}/same.html`]);
  });

  test("a title in another language does not undo the reader's", async () => {
    expect(pathsOf(await index.search('cifs', { language: 'ru' }))).toEqual([
      'ru/sharing.html',
      'de/sharing.html',
    ]);
  });

  test('every translation is on one page or another, once', async () => {
    const seen = [];
    for (let at = 0; at < 8; at++) seen.push(...pathsOf(await index.search('samba', { page: at })));
    expect(new Set(seen).size).toBe(chapters.length);
  });

  test("a file's name may tell its language, while hr and it are departments", async () => {
    expect(await index.ranked('vpn', { language: 'en' })).toEqual(['vpn_en', 'vpn']);
    expect(await index.ranked('vpn', { language: 'ru' })).toEqual(['vpn', 'vpn_en']);
    expect(pathsOf(await index.search('roadmap', { language: 'it' }))).toEqual([
      'hr/plan.txt',
      'it/plan.txt',
    ]);
  });
});

test('by date, documents with every word come before those with some', async () => {
  const partial = Array.from({ length: 12 }, (_, n) => [
    `docs/p${n}.txt`,
    [`budget ${n}`, `2026-01-${10 + n}`],
  ]);
  const index = await indexDated({
    ...Object.fromEntries(partial),
    'docs/old.txt': ['travel budget', '2019-01-01'],
    'docs/new.txt': ['budget for travel', '2021-01-01'],
  });
  expect(await index.ranked('travel budget', { order: 'newest', numdoc: 3 })).toEqual(['new', 'old', 'p11']);
  expect(await index.ranked('travel budget', { order: 'oldest', numdoc: 3, page: 1 })).toEqual([
    'p1',
    'p2',
    'p3',
  ]);
});

describe("the administrator's levers", async () => {
  const IndexedArea = [
    { FilePrefix: 'docs', DisplayPrefix: '\\\\files\\share' },
    { FilePrefix: 'docs/closed', Access: 'hr' },
    { FilePrefix: 'docs/Архив' },
  ];
  const index = await indexFiles(
    {
      'docs/Архив/2016/old.html': page('Отпуск', '<p>Отпуск и ещё раз отпуск'),
      'docs/Архив/2017 "q"/older.txt': 'Старый приказ про отпуск',
      'docs/Кадры/rules.txt': 'Правила о том, как взять отпуск',
      'docs/Кадры/portal.txt': 'Личный кабинет',
      'docs/closed/secret.txt': 'Закрытый отпуск',
    },
    { IndexedArea },
  );
  const reload = async (settings: object) =>
    index.searcher.useConfig(await makeConfig({ IndexedArea, ...settings }, index.folder));

  test('the folder facet goes one level down at a time, and each value filters to its count', async () => {
    const { facets } = await index.search('отпуск');
    expect(facets.folder).toEqual([
      { value: '\\\\files\\share\\Архив', count: 2 },
      { value: '\\\\files\\share\\Кадры', count: 1 },
    ]);
    const filters = [facetFilter('folder', facets.folder[0].value)];
    const inside = await index.search('отпуск', { filters });
    expect([inside.total, inside.facets.folder.length]).toEqual([2, 2]);
    for (const { value, count } of inside.facets.folder) {
      expect(
        (await index.search('отпуск', { filters: [...filters, facetFilter('folder', value)] })).total,
      ).toBe(count);
    }
  });

  test('Weight applies on reload', async () => {
    expect((await index.ranked('отпуск'))[0]).toBe('old');
    await reload({ IndexedArea: IndexedArea.with(2, { FilePrefix: 'docs/Архив', Weight: 0.1 }) });
    expect(await index.ranked('отпуск')).toEqual(['rules', 'old', 'older']);
  });

  test('a best bet comes first and counts once, for those who may see it', async () => {
    await reload({
      BestBets: [
        { Queries: ['отпуск', 'кабенет'], Url: '\\\\files\\share\\Кадры\\portal.txt' },
        { Queries: 'отпуск', Url: 'docs/closed/secret.txt' },
        { Queries: 'отпуск', Url: 'docs/gone.txt' },
      ],
    });
    const pinnedOf = ({ results }) => results.filter(({ pinned }) => pinned).map(nameOf);
    for (const order of ['relevance', 'newest']) {
      const response = await index.search('Отпуска', { order });
      expect([
        response.total,
        response.results.length,
        nameOf(response.results[0]),
        pinnedOf(response),
      ]).toEqual([4, 4, 'portal', ['portal']]);
    }
    const forHr = await index.search('отпуск', {}, ['hr']);
    expect([forHr.total, forHr.results.length, pinnedOf(forHr)]).toEqual([5, 5, ['portal', 'secret']]);
    expect(await index.ranked('отпуск', { numdoc: 1, page: 1 })).toEqual(['old']);
    expect(await index.search('кабенет')).toMatchObject({ total: 1, correction: null });
    for (const text of ['отпуск правила', '-отпуск', 'отпуск mime:html'])
      expect(pinnedOf(await index.search(text))).toEqual([]);
    expect(pinnedOf(await index.search('отпуск', { filters: ['mime:html'] }))).toEqual([]);
  });

  test.each([
    [{ IndexedArea: { FilePrefix: 'docs', Weight: 0 } }, /Weight.*at least/],
    [{ IndexedArea: { FilePrefix: 'docs', Weight: 'low' } }, /Weight.*a number/],
    [{ BestBets: { Queries: 'отпуск', Url: 'http://' } }, /Url.*not a URL/],
  ])('%j is refused', async (settings, message) => {
    await expect(reload(settings)).rejects.toThrow(message);
  });
});
