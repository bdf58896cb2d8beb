import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { openParser, placeOf } from '../support.js';
import {
  column,
  compoundFile,
  docx,
  fixture,
  numbers,
  officePackage,
  pdf,
  relations,
  run,
  streamsOf,
  VSDX,
  XLSB,
  XPS,
  zip,
} from './samples.js';

const { documentOf, outcomeOf, textOf } = openParser();

const paragraph = (content: string) => `<w:p>${content}</w:p>`;
const openDocument = (body: string, parts = {}) =>
  zip({
    mimetype: 'application/vnd.oasis.opendocument.graphics',
    'content.xml': `<office:body>${body}</office:body>`,
    ...parts,
  });

function workbook(sheet: string, parts = {}) {
  return officePackage('xl/workbook.xml', {
    'xl/workbook.xml': '<workbook><sheet name="S" r:id="r0"/></workbook>',
    'xl/_rels/workbook.xml.rels': relations(['worksheet', 's.xml'], ['styles', 'styles.xml']),
    'xl/s.xml': `<worksheet>${sheet}</worksheet>`,
    ...parts,
  });
}

test.each([
  ['xlsb', XLSB, 'Склад\nПогрузчик\t15.03.2024\ncomputed\t12.5'],
  ['vsdx', VSDX, 'Офис\nFirewall\nCore router\n10.0.0.1'],
  ['xps', XPS, 'The warehouse is shut.\nTotal 42'],
])('%s is read, also with no extension', async (parser, bytes, text) => {
  for (const name of [`a.${parser}`, 'unnamed']) {
    expect(await outcomeOf(name, bytes)).toMatchObject({ parser, document: { text } });
  }
});

test('a drawing gives the text of its shapes, by page', async () => {
  const page = (text: string) => `<draw:page><draw:rect><text:p>${text}</text:p></draw:rect></draw:page>`;
  const document = await documentOf('a.odg', openDocument(`<office:drawing>${page('Gate')}${page('Yard')}`));
  expect(placeOf(document, 'Yard')).toBe('page 2');
});

test.each(['\n', '\r\n', '\0'.repeat(512)])(
  'bytes after the end of a package do no harm (%#)',
  async (tail) => {
    expect(await textOf('a.docx', Buffer.concat([docx(paragraph(run('Order'))), Buffer.from(tail)]))).toBe(
      'Order',
    );
  },
);

describe('text in odd places', () => {
  test('WordArt, spaced letters and an inserted file with a name that tells nothing', async () => {
    const body =
      paragraph('<w:r><v:textpath string="Grand opening"/></w:r>') + paragraph(run('П Р И К А З № 5'));
    const parts = {
      'word/_rels/document.xml.rels': relations(['aFChunk', 'chunk.dat']),
      'word/chunk.dat': '<html><p>Inserted',
    };
    expect(await textOf('a.docx', docx(body, parts))).toBe('Grand opening\nПРИКАЗ № 5\nInserted');
  });

  test('cells that have a value and no text', async () => {
    const cells = [
      'office:value="770123456"',
      'office:string-value="Rent"',
      'office:date-value="2024-03-15"',
    ];
    const row = cells.map((value) => `<table:table-cell ${value}/>`).join('');
    const sheet = openDocument(`<office:spreadsheet><table:table table:name="S"><table:table-row>${row}`);
    expect(await textOf('a.ods', sheet)).toBe('S\n770123456\tRent\t2024-03-15');
  });

  test.each(['pptx', 'ppt', 'odp'])(
    "a master's own text is read from %s, and its prompts are not",
    async (extension) => {
      const text = await textOf(`a.${extension}`, fixture(`master.${extension}`));
      expect(text.split('\n')).toEqual(['Parking', 'Northern Freight Ltd']);
    },
  );

  test.each(['docx', 'doc', 'odt', 'rtf'])('text that a style hides is left out of %s', async (extension) => {
    expect(await textOf(`a.${extension}`, fixture(`hidden.${extension}`))).toBe('Seen here\nSeen too');
  });
});

describe('embedded objects', () => {
  const inner = docx(paragraph(run('Inner words')));
  const sized = (bytes: Buffer) => Buffer.concat([numbers(4, bytes.length), bytes]);
  const name = iconv.encode('Смета.txt\0', 'windows-1251');
  const packaged = [
    numbers(2, 0, 0, 2),
    name,
    name,
    numbers(4, 0),
    sized(name),
    sized(Buffer.from('Inner words')),
  ];

  test.each([
    ['a package', compoundFile({ Package: inner })],
    ['a PDF', compoundFile({ CONTENTS: pdf([column(['Inner words'])]) })],
    ['a file behind an icon', compoundFile({ '\x01Ole10Native': Buffer.concat(packaged) })],
    ['a document as it is', inner],
  ])('%s is read inside a workbook, a document and an RTF file', async (_, object) => {
    const book = workbook('', {
      'xl/_rels/s.xml.rels': relations(['oleObject', 'o.bin']),
      'xl/o.bin': object,
    });
    const text = openDocument('', { 'Object 1': object });
    const hex = Buffer.concat([numbers(4, 0x501, 2, 0, 0, 0), sized(object)]).toString('hex');
    const rtf = `{\\rtf1 Outer{\\object{\\*\\objdata ${hex.replace(/.{64}/g, '$&\r\n')}}}}`;
    for (const [file, bytes] of Object.entries({ 'a.xlsx': book, 'a.odt': text, 'a.rtf': rtf })) {
      expect(placeOf(await documentOf(file, bytes), 'Inner words')).toMatch(/^attachment /);
    }
  });

  test.each([
    ['report.doc', 'ObjectPool/_1', 'budget.xls', 'forklift'],
    ['budget.xls', 'MBD0001', 'report.doc', 'Итоги года'],
  ])('%s gives the words of an object in its folder %s', async (outer, folder, object, words) => {
    const nested = Object.entries(streamsOf(fixture(object))).map(([stream, bytes]) => [
      `/${folder}/${stream}`,
      bytes,
    ]);
    const bytes = compoundFile({ ...streamsOf(fixture(outer)), ...Object.fromEntries(nested) });
    expect(placeOf(await documentOf(outer, bytes), words)).toMatch(/^attachment object 1/);
  });

  test('an object that no parser reads is counted and named, and a formula is not', async () => {
    const parts = {
      'word/_rels/document.xml.rels': relations(['oleObject', 'plan.bin'], ['oleObject', 'formula.bin']),
      'word/plan.bin': compoundFile({ VisioDocument: 'x' }),
      'word/formula.bin': compoundFile({ 'Equation Native': 'x' }),
    };
    expect(await documentOf('a.docx', docx(paragraph(run('Outer')), parts))).toMatchObject({
      text: 'Outer',
      unread: 1,
      warnings: [expect.stringMatching(/^plan\.bin: .*no parser reads/)],
    });
  });
});

test('a Russian workbook shows its numbers and dates as Russian Excel does, with no escapes', async () => {
  const formats = ['[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy', '#,##0.00\\ ₽'].map(
    (code, index) => `<numFmt numFmtId="${200 + index}" formatCode="${code}"/>`,
  );
  const styles = `<s>${formats.join('')}${[200, 201, 44, 14].map((id) => `<xf numFmtId="${id}"/>`).join('')}</s>`;
  const cells = [
    '<c t="str"><v>Счёт_x005F_x000D_оплачен</v></c>',
    ...[45366, 1234567.5, 1234.5].map((value, style) => `<c s="${style}"><v>${value}</v></c>`),
    '<c s="3" t="d"><v>2024-03-15T00:00:00</v></c>',
  ];
  expect(await textOf('a.xlsx', workbook(`<row>${cells.join('')}</row>`, { 'xl/styles.xml': styles }))).toBe(
    'S\nСчёт оплачен\t15 марта 2024 г.\t1 234 567,50 ₽\t1 234,50\t15.03.2024',
  );
});

test('Word 6 for the Macintosh is read in its own encoding', async () => {
  const text = iconv.encode('café “crème”', 'macintosh');
  const header = Buffer.alloc(0x200);
  header.writeUInt16LE(104, 0x02);
  header.writeUInt16LE(0x100, 0x14);
  header.writeUInt32LE(header.length, 0x18);
  header.writeUInt32LE(text.length, 0x34);
  expect(await textOf('a.doc', compoundFile({ WordDocument: Buffer.concat([header, text]) }))).toBe(
    'café “crème”',
  );
});

test.each([
  ['Шаблон приказа', 'Приказ о переезде склада.docx', 'Приказ о переезде склада.docx'],
  ['Шаблон приказа', 'prikaz5.docx', 'prikaz5.docx'],
  ['Шаблон приказа', 'Шаблон 2024.docx', 'Шаблон приказа'],
  ['cp1251.txt', 'Остатки на складе.docx', 'Остатки на складе.docx'],
  ['Договор аренды', 'Приказ о переезде.docx', 'Приказ о переезде.docx'],
  ['Договор аренды', 'scan0001.docx', 'Договор аренды'],
  ['О переезде склада', 'Приказ директора 5.docx', 'О переезде склада'],
])('with the title property "%s", %s is called "%s"', async (property, name, title) => {
  const bytes = docx(paragraph(run('Приказываю перевезти склад')), {
    '_rels/.rels': relations(['officeDocument', 'word/document.xml'], ['core-properties', 'core.xml']),
    'core.xml': `<coreProperties><title>${property}</title></coreProperties>`,
  });
  expect((await documentOf(name, bytes)).title).toBe(title);
});
