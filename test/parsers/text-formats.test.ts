import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { headingsOf, openParser, placeOf } from './support.js';

const { documentOf, outcomeOf, textOf } = openParser();

describe('plain text', () => {
  test.each(['\n', '\r\n', '\r'])('wrapped lines join, and an empty one ends a block: %j', async (end) => {
    expect(await textOf('a.txt', ['annual', ' leave', ' ', 'form', ''].join(end))).toBe('annual leave\nform');
  });

  test("a log's colour codes are not text", async () => {
    expect(await textOf('a.log', '\x1b[1;31mfailed\x1b[0m twice')).toBe('failed twice');
  });

  test('a form feed starts a page', async () => {
    expect(placeOf(await documentOf('a.txt', 'one\ftwo\f\ffour\f'), 'four')).toBe('page 4');
  });

  test('a long file is read to its end, or marked as cut short at a lower limit', async () => {
    const text = `${'word '.repeat(300_000)}zeppelin hangar`;
    expect(await documentOf('a.txt', text)).toMatchObject({ text, truncated: false });
    const small = openParser({ limits: { textLength: 10 } });
    expect(await small.documentOf('a.txt', text)).toMatchObject({ text: 'word word', truncated: true });
  });
});

describe('tables', () => {
  test.each([
    ['commas', 'Item,Price\n"Paper, A4","1,5"\n'],
    ['semicolons', 'Item;Price\r\nPaper, A4;1,5\r\n'],
    ['tabs', 'Item\tPrice\rPaper, A4\t1,5'],
    ['a mark, a sep line and empty rows', '\uFEFFsep=;\n;\nItem;Price;\n\nPaper, A4;1,5;\n'],
    ['a line break in a cell', 'Item,Price\n"Paper,\nA4","1,5"'],
  ])('a row is a line of cells, with %s', async (_, table) => {
    expect(await textOf('a.csv', table)).toBe('Item\tPrice\nPaper, A4\t1,5');
  });

  test('a title above the table does not hide the delimiter', async () => {
    expect(await textOf('a.csv', 'Prices, spring\n\na;b\nc;"d ""e"""')).toBe(
      'Prices, spring\na\tb\nc\td "e"',
    );
  });

  test('a stray quote loses no words', async () => {
    const text = await textOf('a.tsv', 'Monitor 24"\t5\n"Acme" Ltd\t6\nlast\t7');
    expect(text.match(/\w+/g)).toEqual(['Monitor', '24', '5', 'Acme', 'Ltd', '6', 'last', '7']);
  });
});

describe('Markdown', () => {
  test('it is read as rendered, and its first heading is its title', async () => {
    const document = await documentOf(
      'a.md',
      '# Leave\n\nFill in **the**\n[form](f.md).\n\n|a|b|\n|-|-|\n|`<c>`|d|',
    );
    expect(document).toMatchObject({
      title: 'Leave',
      text: 'Leave\nFill in the form.\na\nb\n<c>\nd',
      links: [{ href: 'f.md', text: 'form' }],
    });
  });

  test('front matter gives properties, and is not text', async () => {
    const source = '---\r\ntitle: 2026\r\nauthor: Анна\r\ndate: 2026-05-04\r\n---\r\nText';
    expect(await documentOf('a.md', source)).toMatchObject({
      title: '2026',
      text: 'Text',
      modified: Date.UTC(2026, 4, 4),
      attributes: { author: ['Анна'] },
    });
  });

  test('text between two rules is not front matter', async () => {
    expect(await textOf('a.md', '---\nIntro\n\n---\nText')).toBe('Intro\nText');
  });

  test('a placeholder that looks like a tag hides nothing', async () => {
    expect(await textOf('a.md', 'Set <title> or <script> here.\n\nMore')).toBe(
      'Set <title> or <script> here.\nMore',
    );
  });
});

describe('JSON', () => {
  test('each value is a block with its key, escapes are decoded, and numbers keep their digits', async () => {
    const json = '{"name": "\\u042f \\"x\\"", "ids": [12345678901234567890, true], "in": {"a": "b"}}';
    expect(await textOf('a.json', json)).toBe('name: Я "x"\nids: 12345678901234567890\ntrue\nin:\na: b');
  });

  test('JSON Lines and a cut-off end are read', async () => {
    expect(await textOf('a.jsonl', '{"a": 1}\n{"b": "cut')).toBe('a: 1\nb: cut');
  });
});

describe('XML', () => {
  test.each([
    [
      'elements and attributes are blocks',
      '<r xmlns="urn:x"><a name="Acme">1</a><b2>R & D</b2></r>',
      'Acme\n1\nR & D',
    ],
    ['running text stays whole', '<p><b>W</b>are, see <ref id="r1">here</ref> now</p>', 'Ware, see here now'],
    [
      'HTML in a feed is rendered',
      '<item><d><![CDATA[<p>One</p>]]></d><d>&lt;p&gt;Two&lt;/p&gt;</d></item>',
      'One\nTwo',
    ],
    ['an embedded file is not text', `<r><a>Scan</a><f>${'QUJD'.repeat(100)}</f></r>`, 'Scan'],
    [
      'entities are not expanded',
      '<!DOCTYPE r [<!ENTITY a "boom"><!ENTITY b SYSTEM "other.txt">]><r>&a; &b;</r>',
      '&a; &b;',
    ],
    [
      "Word's runs join",
      '<w:wordDocument xmlns:w="x"><w:p><w:r w:id="1"><w:t>Ware</w:t></w:r><w:r><w:t>house</w:t></w:r></w:p></w:wordDocument>',
      'Warehouse',
    ],
  ])('%s', async (_, xml, text) => {
    expect(await textOf('a.xml', xml)).toBe(text);
  });

  test("a feed's title is the document's, but a record's is not", async () => {
    const item = '<item><title>One</title></item>';
    expect((await documentOf('a.xml', `<rss><title>News</title>${item}</rss>`)).title).toBe('News');
    expect((await documentOf('a.xml', `<list>${item}${item}</list>`)).title).toBe('a.xml');
  });

  test('nesting past the limit is refused', async () => {
    expect((await outcomeOf('a.xml', '<a>'.repeat(100_000))).status).toBe('too-large');
  });
});

test.each(['a.fb2', 'a.xml'])(
  'a FictionBook named %s gives its title, author, headings and notes',
  async (name) => {
    const book = `<?xml version="1.0" encoding="windows-1251"?><FictionBook><description><title-info><genre>prose</genre>
    <author><first-name>Анна</first-name><last-name>Петрова</last-name><id>7</id></author><book-title>Маяк</book-title>
    <annotation><p>О море.</p><p>И о людях.</p></annotation><date value="2020-02-03">2020</date><lang>ru</lang></title-info>
    <document-info><author><nickname>scanner</nickname></author></document-info></description>
    <body><section><title><p>Глава 1</p></title><p>Бе<emphasis>рег</emphasis></p><poem><v>Раз</v><v>Два</v></poem></section></body>
    <body name="notes"><p>Сноска</p></body><binary id="a">QUJD</binary></FictionBook>`;
    const document = await documentOf(name, iconv.encode(book, 'windows-1251'));
    expect(document).toMatchObject({
      title: 'Маяк',
      description: 'О море. И о людях.',
      text: 'Анна Петрова\nО море.\nИ о людях.\nГлава 1\nБерег\nРаз\nДва\nСноска',
      language: 'ru',
      modified: Date.UTC(2020, 1, 3),
      attributes: { author: ['Анна Петрова'] },
    });
    expect(headingsOf(document)).toEqual(['Глава 1']);
  },
);

test('colour codes in JSON leave no junk', async () => {
  expect(await textOf('a.json', '{"log": "\\u001b[31mfailed\\u001b[0m twice"}')).toBe('log: failed twice');
});

test('a notebook gives its prose, code and output, and no pictures', async () => {
  const outputs = [
    { text: ['\x1b[1m42 rows\n'] },
    { data: { 'image/png': 'iVBORw0', 'text/plain': 'A chart' } },
  ];
  const cells = [
    { cell_type: 'markdown', source: ['# Sales\n', 'By *region*'] },
    { cell_type: 'code', source: 'load()\nplot()', outputs },
  ];
  expect(
    await documentOf('a.ipynb', JSON.stringify({ cells, metadata: { kernel: 'python' } })),
  ).toMatchObject({
    title: 'Sales',
    text: 'Sales\nBy region\nload()\nplot()\n42 rows\nA chart',
  });
});

test('source code is read line by line, as text', async () => {
  expect(await textOf('a.php', '<?php\n  echo "<b>Hi</b>";')).toBe('<?php\necho "<b>Hi</b>";');
});
