import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { Pdfium } from '../../../parsers/office/pdf/pdfium.js';
import { renderPage } from '../../../parsers/office/pdf/scan.js';
import { headingsOf, openParser, placeOf } from '../support.js';
import { column, fixture, pdf, pdfOfObjects, pdfStream } from './samples.js';

const { documentOf, outcomeOf } = openParser();
const read = (...args: Parameters<typeof pdf>) => documentOf('a.pdf', pdf(...args));
const textOfLines = async (lines: string[]) => (await read([column(lines)])).text;

test.each([
  [['Порядок согласо-', 'вания договоров'], 'Порядок согласования договоров'],
  [['the annual reim-', 'bursement form'], 'the annual reimbursement form'],
  [['the annual reim\u00ad', 'bursement form'], 'the annual reimbursement form'],
  [['ПОРЯДОК СОГЛАСО-', 'ВАНИЯ ДОГОВОРОВ'], 'ПОРЯДОК СОГЛАСОВАНИЯ ДОГОВОРОВ'],
  [['рабочее мес-', 'то занято'], 'рабочее место занято'],
  [['офис в Санкт-', 'Петербурге'], 'офис в Санкт-Петербурге'],
  [['спросите кого-', 'нибудь ещё'], 'спросите кого-нибудь ещё'],
  [['новые web-', 'сайты'], 'новые web-сайты'],
  [['send an e-', 'mail today'], 'send an e-mail today'],
  [['go to room AB-', '1234 now'], 'go to room AB-1234 now'],
  [['a well-known and well-', 'known rule'], 'a well-known and well-known rule'],
  [['the \ufb01nal o\ufb03ce', 'work\ufb02ow'], 'the final office workflow'],
])('the lines %j read as "%s"', async (lines, text) => {
  expect(await textOfLines(lines)).toBe(text);
});

test('the lines of a paragraph are joined, and paragraphs are not', async () => {
  const first = ['Staff who travel on business go to the', 'Main Office and ask there for a travel', 'form.'];
  const second = ['Forms are kept for three years in the', 'archive'];
  const text = await textOfLines([...first, ...second, '', 'Signed by the director']);
  expect(text.split('\n')).toEqual([first.join(' '), second.join(' '), 'Signed by the director']);
});

test('a sentence goes on in the next column', async () => {
  const { text } = await read([
    [...column(['Ask the desk', 'for a parking']), ...column(['permit today'], 300)],
  ]);
  expect(text).toBe('Ask the desk for a parking permit today');
});

test('a word hyphenated across pages is whole, past the page number', async () => {
  const { text } = await read([
    [...column(['the annual reim-']), { text: '1', y: 30 }],
    column(['bursement form']),
  ]);
  expect(text).toBe('1\nthe annual reimbursement form');
});

test('running headers and footnotes do not cut a sentence, whose words keep their own pages', async () => {
  const page = (number: number, lines: string[]) => [
    { text: `Travel policy, page ${number}`, y: 800 },
    ...column(lines),
    { text: `Footnote number ${'abc'[number]} in small print`, y: 60, size: 8 },
  ];
  const document = await read([
    page(1, ['Staff who travel on business keep the receipts for the']),
    page(2, ['annual audit of the company and its branches.']),
  ]);
  expect(document.text).toContain('receipts for the annual audit');
  const places = ['receipts', 'number b', 'annual', 'page 2'].map((words) => placeOf(document, words));
  expect(places).toEqual(['page 1', 'page 1', 'page 2', 'page 2']);
});

const byRows = (...columns: string[][]) =>
  columns.flatMap((lines, index) => column(lines, 30 + index * 185)).sort((a, b) => b.y - a.y);
const COLUMNS = [
  ['The heating season starts', 'in the first week of', 'October in all the', 'buildings this year.'],
  ['Parking permits are given', 'out at the main gate to', 'those who ask.'],
  ['Visitors have to sign the', 'book at the front desk', 'before they go up.'],
];

test.each([2, 3])('%i columns that are drawn row by row are read one after another', async (count) => {
  const columns = COLUMNS.slice(0, count);
  const title = { text: 'News of the week for everyone who works in the main building', y: 740 };
  const { text } = await read([[title, ...byRows(...columns)]]);
  expect(text.split('\n')).toEqual([title.text, ...columns.map((lines) => lines.join(' '))]);
});

test('a table is still read by its rows', async () => {
  const names = ['Anna Petrova of Sales', 'Boris Ivanov of Legal', 'Vera Orlova of Stores'];
  const { text } = await read([byRows(names, ['Room one two', 'Room three four', 'Room five six'])]);
  expect(text).toContain('Boris Ivanov of Legal Room three four');
});

test.each([
  ['BT /F 14 Tf 50 700 Td (R E S O L U T I O N) Tj ET', 'RESOLUTION'],
  ['BT /F 14 Tf 6 Tc 50 700 Td (RESOLUTION) Tj ET', 'RESOLUTION'],
  ['BT /F 14 Tf 50 700 Td (B O A R D   M I N U T E S) Tj ET', 'BOARD MINUTES'],
  ['BT /F 14 Tf 50 700 Td [(N)-400(E)-400(W)-1000(R)-400(U)-400(L)-400(E)] TJ ET', 'NEW RULE'],
  ['BT /F 14 Tf 50 700 Td (Choose A B C D or x y z) Tj ET', 'Choose A B C D or x y z'],
])('%s reads as "%s"', async (content, text) => {
  expect((await read([content])).text).toBe(text);
});

test.each([
  ['0 1 -1 0 595 0', '/Rotate 90'],
  ['0 1 -1 0 595 0', ''],
  ['-1 0 0 -1 595 842', ''],
  ['0 -1 1 0 0 842', '/Rotate 270'],
  ['1 0 0 1 0 0', '/Rotate 90'],
  ['1 0 0 1 0 0', '/Rotate 180'],
])('text that is turned by %s on a page with "%s" reads as upright text does', async (matrix, page) => {
  const pieces = [
    [20, 50, 500, 'Fire drill'],
    [12, 50, 470, 'Leave by the'],
    [12, 122, 470, 'nearest stair-'],
    [12, 50, 456, 'case at'],
    [12, 93, 456, 'once.'],
  ];
  const content = pieces.map(([size, x, y, text]) => `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET`);
  const document = await read([`${matrix} cm ${content.join(' ')}`], { page });
  expect(document.text).toBe('Fire drill\nLeave by the nearest staircase at once.');
  expect(headingsOf(document)).toEqual(['Fire drill']);
});

test("a field's value is read from its parent, a pinned file is read, and a password is not", async () => {
  const page = '/Annots[6 0 R 7 0 R<</Subtype/FileAttachment/FS<</F(a.txt)/EF<</F 8 0 R>>>>>>]';
  const objects = [
    '<</FT/Tx/T(name)/V(Anna Petrova)/Kids[6 0 R]>>',
    '<</Subtype/Widget/Parent 5 0 R>>',
    '<</Subtype/Widget/FT/Tx/Ff 8192/T(pin)/V(1234)>>',
    pdfStream('Pinned words'),
  ];
  const document = await read(
    [column(['Claim'])],
    { page, catalog: '/AcroForm<</Fields[5 0 R 7 0 R]>>' },
    objects,
  );
  expect(document.text).toBe('Claim\nAnna Petrova\na.txt\nPinned words');
});

test('pages are parts, and an empty page keeps its number', async () => {
  const document = await read([column(['first']), [], column(['third'])]);
  expect([placeOf(document, 'first'), placeOf(document, 'third')]).toEqual(['page 1', 'page 3']);
});

test('large print is a heading, and stands in for a junk title', async () => {
  const page = [{ text: 'Fire drill', y: 760, size: 20 }, ...column(['Leave by the nearest staircase.'])];
  const info = "/Title(Microsoft Word - Document1)/Author(Anna)/ModDate(D:20240315133000+03'00')";
  const document = await read([page], { info });
  expect(headingsOf(document)).toEqual(['Fire drill']);
  expect(document).toMatchObject({
    title: 'Fire drill',
    attributes: { author: ['Anna'] },
    modified: Date.UTC(2024, 2, 15, 10, 30),
  });
});

test('a footnote mark does not stick to its word', async () => {
  expect((await documentOf('a.pdf', fixture('report.pdf'))).text).toContain(
    'согласования договоров 1 утверждён',
  );
});

test('Cyrillic that an old font stores as Western letters is restored, and French is left alone', async () => {
  expect(await textOfLines(['Ïðèêàç î ïðè¸ìå, café'])).toBe('Приказ о приёме, café');
  expect(await textOfLines(['créée à côté, déjà vu'])).toBe('créée à côté, déjà vu');
});

test('comments, filled-in fields and attachments are read', async () => {
  const page = '/Annots[<</Subtype/Text/Contents(Check the sum)>><</Subtype/Widget/FT/Tx/V(Anna Petrova)>>]';
  const catalog = '/Names<</EmbeddedFiles<</Names[(a)<</F(terms.txt)/EF<</F 5 0 R>>>>]>>>>';
  const document = await read([column(['Claim'])], { page, catalog }, [pdfStream('Paid in a week')]);
  expect(document.text).toBe('Claim\nCheck the sum\nAnna Petrova\nterms.txt\nPaid in a week');
  expect(placeOf(document, 'Paid')).toBe('attachment terms.txt');
});

test('a circular page tree is reported as damaged', async () => {
  const tree = (kid: number) => `<</Type/Pages/Count 1000000/Kids[${kid} 0 R]>>`;
  const bytes = pdfOfObjects(['<</Type/Catalog/Pages 2 0 R>>', tree(3), tree(2)]);
  expect(await outcomeOf('a.pdf', bytes)).toMatchObject({ status: 'corrupt' });
});

/** The word HILL in strokes, so that the page has no text in it. */
const DRAWN_WORD = `4 w 100 700 m 100 730 l 100 715 m 118 715 l 118 700 m 118 730 l 129 700 m 129 730 l
  140 730 m 140 702 l 156 702 l 163 730 m 163 702 l 179 702 l S`;

test('a scan has no text while OCR is off', async () => {
  expect(await outcomeOf('a.pdf', pdf([DRAWN_WORD]))).toMatchObject({ status: 'no-text' });
});

const hasTesseract = spawnSync('tesseract', ['--version']).status === 0;

test.runIf(hasTesseract)('with OCR on, the pages that have no text are recognised', async () => {
  const withOcr = openParser({ ocr: { command: 'tesseract', languages: ['eng'] } });
  const document = await withOcr.documentOf('a.pdf', pdf([column(['typed']), DRAWN_WORD]));
  expect([placeOf(document, 'typed'), placeOf(document, 'HILL')]).toEqual(['page 1', 'page 2']);
});

test.runIf(hasTesseract).each([90, 180])('a scan that is turned by %i degrees is read', async (degrees) => {
  const withOcr = openParser({ ocr: { command: 'tesseract', languages: ['eng'] } });
  const lines = ['Staff who travel on business go to', 'the main office for the travel form'];
  const turned = pictureOf(pdf([column(lines)], { page: `/MediaBox[30 660 270 730]/Rotate ${degrees}` }));
  expect(await withOcr.textOf('scan.png', await turned)).toContain('travel on business');
});

async function pictureOf(bytes: Buffer) {
  const pdfium = await Pdfium.load();
  const address = pdfium.allocate(bytes.length);
  pdfium.api.HEAPU8.set(bytes, address);
  const document = pdfium.api._FPDF_LoadMemDocument(address, bytes.length, 0);
  return renderPage(pdfium, pdfium.api._FPDF_LoadPage(document, 0));
}
