import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { writeFiles } from '../support/folders.js';
import { indexFiles, nameOf, page } from './support.js';

let index;
beforeAll(async () => {
  index = await indexFiles({
    'docs/leave.html': page('Отпуска и отгулы', '<h2>Перенос отпуска</h2><p>Заявление на отпуск'),
    'docs/report.html': page('Годовой отчёт', '<p>Отпуск учтён'),
    'docs/vpn.html': page('VPN setup', '<p>Install the client'),
    'docs/server.html': page('Mail', '<p>The server'),
  });
});

async function suggested(text) {
  const suggestions = await index.searcher.suggest(text);
  return suggestions.map((suggestion) =>
    suggestion.url ? `${suggestion.text} > ${nameOf(suggestion)}` : suggestion.text,
  );
}

test('completions come first, the commonest leading, then titles and headings', async () => {
  expect(await suggested('отп')).toEqual([
    'отпуск',
    'отпуска',
    'Отпуска и отгулы > leave',
    'Перенос отпуска > leave',
  ]);
});

test('two letters are enough, in either layout', async () => {
  expect(await suggested('v')).toEqual([]);
  expect(await suggested('vp')).toEqual(['VPN', 'VPN setup > vpn']);
  expect(await suggested('мз')).toEqual(['VPN', 'VPN setup > vpn']);
  expect(await suggested('ujl')).toContain('Годовой отчёт > report');
});

test('a word is completed only in ways that go with the words before it', async () => {
  expect(await suggested('vpn se')).toEqual(['VPN setup', 'VPN setup > vpn']);
});

test('suggestions and corrections follow each commit', async () => {
  rmSync(join(index.folder, 'docs/server.html'));
  writeFiles(index.folder, { 'docs/map.html': page('Marketing plan') });
  await runIndex(index.config, {});
  expect((await suggested('ma')).filter((text) => text.includes('>'))).toEqual(['Marketing plan > map']);
  expect((await index.search('marketnig')).correction).toEqual({ text: 'marketing', applied: true });
});

describe('completions', () => {
  const HIDDEN = Array.from(
    { length: 40 },
    (_, at) => `проект${'абвгджзклм'[at % 10]}${'нпрс'[Math.floor(at / 10)]}`,
  ).join(' ');
  let office;
  beforeAll(async () => {
    office = await indexFiles(
      {
        'docs/a.html': page('', '<p>Объём объекта. Run CREATE TABLE in PostgreSQL. Шестая страница.'),
        'docs/b.html': page(
          '',
          '<p>У объекта шестая часть страницы, и две страницы. Tables. Проектор объединён.',
        ),
        'docs/c.html': page('', '<p>Седьмая глава: страницы, стройка'),
        'secret/a.html': page('', `<p>${HIDDEN}`),
        'secret/b.html': page('', `<p>Ещё ${HIDDEN}`),
      },
      { IndexedArea: [{ FilePrefix: 'docs' }, { FilePrefix: 'secret', Access: ['board'] }] },
    );
  });

  test.each([
    ['объё', ['объём']],
    ['объе', ['объекта', 'объединён', 'объём']],
    ['postg', ['PostgreSQL']],
    ['CREATE TA', ['CREATE TABLE']],
    ['+create ta', ['+CREATE TABLE']],
    ['Шестая стр', ['Шестая страница']],
    ['седьмая стр', ['седьмая стройка']],
    ['проек', ['проектор']],
  ])('%s goes on as visible documents spell it', async (text, completions) => {
    const suggestions = await office.searcher.suggest(text);
    expect(suggestions.map((suggestion) => suggestion.text)).toEqual(completions);
  });
});
