import { afterAll, beforeAll, expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { openSearcher } from '../../src/search/searcher.js';
import { makeConfig, tempFolder } from '../support/folders.js';
import { deleteIndex, newIndexName, URLS } from './support/engine-settings.js';

const html = (title: string, body: string) => `<meta charset="utf-8"><title>${title}</title>${body}`;

const WIKI = {
  'leave.html': html('Отпуска', '<h2>Заявление</h2><p>Люди подают заявление на отпуск за две недели.</p>'),
  'report.html': html('Годовой отчёт', '<p>Годовой отчёт готовит бухгалтерия. Отпуск в нём не учтён.</p>'),
  'db.html': html('Database', '<p>Raise max_connections on 10.0.0.1. The C++ client reports AB-1234/5.</p>'),
  'help.html': html(
    'Wi-Fi',
    '<p>Kuznetsov, +7 (495) 123-45-67, 5 марта 2024: getUserName, электроснабжения, café.</p>',
  ),
  'old/notes.txt': 'The night train leaves late. Buy tickets early.',
  'notes.txt': 'The night train leaves late. Buy tickets early.',
};
const SECRET = { 'pay.html': html('Зарплаты', '<p>Премия и отпуск директора.</p>') };

const QUERIES = [
  'человек',
  'отпуск',
  'отпуск -отчёт',
  '"годовой отчёт"',
  '"night * leaves"',
  '!отчета | заявлен*',
  'отпуск & недели',
  'отпуск ~ недели',
  'night /2 leaves /1 late',
  'train &&/1 tickets',
  'title:отчёт',
  'max_connections',
  'C++ AB-1234/5',
  'отпуск department:hr',
  'mime:txt',
  'wifi cafe Кузнецов',
  '84951234567',
  '2024-03-05',
  'user name',
  'снабжение OR *name',
  'title:wifi ext:html',
  'бухгалтерея',
  'jngecr',
  'премия',
  'билеты',
  'как люди подают заявление на отпуск в ноябре?',
  '{"match_all":{}} OR *:* \\',
];

const Index = newIndexName();
let searchers;

beforeAll(async () => {
  const IndexedArea = [
    { Name: 'wiki', FilePrefix: tempFolder(WIKI), Access: 'Everyone', Attributes: { department: 'HR' } },
    { Name: 'pay', FilePrefix: tempFolder(SECRET), Access: ['board'] },
  ];
  const BestBets = { Queries: 'билеты', Url: `${IndexedArea[0].FilePrefix}/old/notes.txt` };
  searchers = [];
  for (const Engine of [{}, { OpenSearch: { Url: URLS, Index, Replicas: 0 } }]) {
    const config = await makeConfig({ IndexedArea, Engine, BestBets });
    await runIndex(config, {});
    searchers.push(await openSearcher(config));
  }
  await Promise.all(searchers.map((searcher) => searcher.warmUp()));
});

afterAll(async () => {
  await Promise.all(searchers.map((searcher) => searcher.close()));
  await deleteIndex(Index);
});

function withoutScores({ results, ...rest }) {
  const unscored = results.map(({ score: _score, ...result }) => result);
  return { ...rest, results: unscored.sort((a, b) => a.url.localeCompare(b.url)) };
}

test.each(QUERIES)('both engines give the same answer to %s', async (text) => {
  for (const groups of [[], ['board']]) {
    const [embedded, remote] = await Promise.all(
      searchers.map((searcher) => searcher.search({ text }, groups)),
    );
    expect(withoutScores(remote)).toEqual(withoutScores(embedded));
  }
});

test.each([
  ['отп', [], true],
  ['getu', [], true],
  ['зарп', ['board'], true],
  ['зарп', [], false],
])('both engines suggest the same for %s to the groups %j', async (text, groups, isAny) => {
  const [embedded, remote] = await Promise.all(searchers.map((searcher) => searcher.suggest(text, groups)));
  expect(remote).toEqual(embedded);
  expect(JSON.stringify(remote).includes('text')).toBe(isAny);
});
