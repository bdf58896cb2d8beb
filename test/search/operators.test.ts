import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { facetFilter } from '../../src/search/facets.js';
import { indexFiles, indexTexts, nameOf, page } from './support.js';

describe('operators', () => {
  let index;
  beforeAll(async () => {
    index = await indexTexts({
      p1: 'Годовой отчёт готов. Бюджет утверждён.',
      p2: 'Форма годового отчёта и бюджет на год.',
      p3: 'Годовой финансовый отчёт. Потом обед. Потом ужин. Бюджет позже.',
      p4: 'Отчёт за квартал, не годовой.',
      p5: 'Отчество пишут полностью.',
      p6: 'annual leave policy',
      p7: 'leave the annual policy review',
      p8: 'annual leave calendar',
    });
  });

  test.each([
    ['годовые отчёты', 'p1 p2 p3 p4'],
    ['+квартал бюджет', 'p4'],
    ['отчёт -бюджет', 'p4'],
    ['отчёт -"годовой отчёт"', 'p2 p3 p4'],
    ['"годовой отчёт"', 'p1'],
    ['«годового отчета»', 'p2'],
    ['"годовые отчёты"', ''],
    ['"годовой * отчёт"', 'p3'],
    ['!отчёта', 'p2'],
    ['!отчёту', ''],
    ['отч*', 'p1 p2 p3 p4 p5'],
    ['квартал | обед', 'p3 p4'],
    ['бюджет (форма | квартал)', 'p2'],
    ['отчёт & бюджет', 'p2'],
    ['отчёт && бюджет', 'p1 p2 p3'],
    ['отчёт ~ бюджет', 'p1 p3 p4'],
    ['отчёт ~~ бюджет', 'p4'],
    ['годовой /1 отчёт', 'p1 p2'],
    ['годовой /4 отчёт', 'p1 p2 p3 p4'],
    ['годовой /+2 отчёт', 'p3'],
    ['годовой /(-4 1) отчёт', 'p1 p2 p4'],
    ['годовой ~ /+1 отчёт', 'p3 p4'],
    ['отчёт &&/2 бюджет', 'p1 p2'],
    ['отчёт << обед', 'p3'],
    ['"annual leave" policy', 'p6'],
    ['policy "annual leave"', 'p6'],
    ['"annual leave" "leave policy"', 'p6'],
    ['-бюджет', ''],
  ])('%s', async (text, names) => {
    expect(await index.found(text)).toBe(names);
  });
});

describe('zones and filters', () => {
  let index;
  beforeAll(async () => {
    const files = {
      'wiki/p1.html': page('Printer setup', '<p>Plug the device in and wait until the green light comes on.'),
      'wiki/p2.html': page('Office', '<h2>Printer</h2><a href="p4.html">toner guide</a>'),
      'wiki/p3.html': page(
        'Floors',
        '<p>Third floor',
        '<meta name="description" content="Where the printer is">',
      ),
      'wiki/p4.html': page('Supplies', '<p>Order paper for the printer from the front desk.'),
      'hr/Папка/p5.txt':
        'Принтер (printer) стоит в коридоре рядом с отделом кадров, бумагу выдаёт секретарь.',
    };
    const IndexedArea = [
      {
        Name: 'wiki',
        FilePrefix: 'wiki',
        HttpPrefix: 'https://wiki.example.test/',
        Attributes: { department: 'it' },
      },
      {
        Name: 'hr',
        FilePrefix: 'hr',
        HttpPrefix: 'https://example.test/hr/',
        Attributes: { department: 'Human "R"' },
      },
    ];
    index = await indexFiles(files, { IndexedArea });
    for (const [day, path] of Object.keys(files).entries()) {
      const date = new Date(Date.UTC(2025, 11, 30 + day, 12));
      utimesSync(join(index.folder, path), date, date);
    }
    await runIndex(index.config, { full: true });
  });

  test.each([
    ['title:printer', 'p1'],
    ['$title(setup printers)', 'p1'],
    ['heading:printer', 'p2'],
    ['description:printer', 'p3'],
    ['text:printer', 'p2 p4 p5'],
    ['anchor:toner', 'p4'],
    ['site:example.test', 'p1 p2 p3 p4 p5'],
    ['site:ample.test', ''],
    ['host:example.test', 'p5'],
    ['url:wiki.example.test/p2.html', 'p2'],
    ['url:https://wiki.example.test/%702.html?utm_source=mail', 'p2'],
    ['url:https://example.test/hr/Папка/*', 'p5'],
    ['printer mime:txt', 'p5'],
    ['zeppelin mime:txt', ''],
    ['-mime:html', 'p5'],
    ['lang:ru', 'p5'],
    ['area:HR', 'p5'],
    ['date:20251231..20260101', 'p2 p3'],
    ['printer date:<2026', 'p1 p2'],
    ['department:it -title:floors', 'p1 p2 p4'],
    ['#department="it" paper', 'p4'],
    ['https://wiki.example.test/p3.html#top', 'p3'],
  ])('%s', async (text, names) => {
    expect(await index.found(text)).toBe(names);
  });

  test('each value of each facet filters down to the documents that it counts', async () => {
    const { facets } = await index.search('printer');
    expect(Object.keys(facets).sort()).toEqual(['area', 'department', 'folder', 'lang', 'mime', 'year']);
    for (const [facet, values] of Object.entries(facets)) {
      for (const { value, count } of values) {
        expect((await index.search('printer', { filters: [facetFilter(facet, value)] })).total).toBe(count);
      }
    }
  });

  test('results come newest or oldest first, page by page', async () => {
    expect(await index.ranked('printer', { order: 'newest', numdoc: 2, page: 1 })).toEqual(['p3', 'p2']);
    expect(await index.ranked('printer', { order: 'oldest', numdoc: 2 })).toEqual(['p1', 'p2']);
  });

  test('results are grouped by host', async () => {
    const response = await index.search('printer setup', { grouping: { by: 'host', hitsPerGroup: 1 } });
    expect(response).toMatchObject({ total: 5, totalGroups: 2 });
    expect(response.results.map(nameOf)).toEqual(['p1', 'p5']);
    expect(response.results[0].group).toEqual({ name: 'wiki.example.test', total: 4 });
  });

  test('a result tells what is known of its document', async () => {
    expect((await index.search('секретарь')).results[0]).toMatchObject({
      address: 'https://example.test/hr/Папка/p5.txt',
      mime: 'text/plain',
      modified: '2026-01-03T12:00:00.000Z',
      area: 'hr',
      attributes: { department: 'Human "R"' },
      language: 'ru',
      missing: [],
    });
  });

  test('the parts of an explained score add up to it', async () => {
    const [{ score, explanation }] = (await index.search('printer setup', { explain: true })).results;
    expect(explanation.reduce((sum, part) => sum + part.value, 0)).toBeCloseTo(score, 3);
  });

  test.each([
    [{ page: 1_000_000 }, 'page-too-deep'],
    [{ page: -1 }, 'invalid-parameter'],
    [{ numdoc: 101 }, 'invalid-parameter'],
    [{ text: 'x'.repeat(100_000) }, 'query-too-long'],
  ])('a request past a limit is refused (%#)', async (request, code) => {
    await expect(index.search('printer', request)).rejects.toMatchObject({ kind: 'usage', code });
  });
});

describe('what people bring from other engines', () => {
  let office;
  beforeAll(async () => {
    office = await indexFiles(
      {
        'docs/Общие/Отдел кадров #1/rules.html': page(
          '',
          '<p>отпуск',
          '<meta name="author" content="Иванов Пётр">',
        ),
        'docs/Общие/form.TXT': 'отпуск и заявление',
        'docs/Общие2/sql.md': 'Add WHERE name IS NOT NULL. Иванов: cats or dogs',
        'docs/cats.txt': 'cats',
      },
      { IndexedArea: { FilePrefix: 'docs', DisplayPrefix: '\\\\files\\share' } },
    );
  });

  test.each([
    ['отпуск NOT заявление', 'rules'],
    ['отпуск AND заявление', 'form'],
    ['cats OR dogs', 'cats sql'],
    ['name IS NOT NULL', 'sql'],
    ['filetype:txt', 'cats form'],
    ['отпуск -ext:.html', 'form'],
    ['author:иванов', 'rules'],
    ['author:"петр иванов"', 'rules'],
    ['author:иван', ''],
    [String.raw`url:\\files\share\Общие\*`, 'form rules'],
    [String.raw`url:"\\FILES\share\Общие\Отдел кадров #1\*"`, 'rules'],
    [String.raw`url:\\files\share\cats.txt`, 'cats'],
    [String.raw`folder:"\\files\share\Общие"`, 'form rules'],
    [String.raw`folder:"\\files\share\Общие\" заявление`, 'form'],
    [String.raw`folder:"\\\\files\\share\\Общие2"`, 'sql'],
    [String.raw`folder:\\files`, 'cats form rules sql'],
    ['folder:Общие', 'form rules'],
    ['folder:smb://files/share/Общие2/', 'sql'],
  ])('%s', async (text, names) => {
    expect(await office.found(text)).toBe(names);
  });

  test('a folder may be named by its path on the server', async () => {
    expect(await office.found(`folder:"${office.folder}/docs/Общие2"`)).toBe('sql');
  });
});
