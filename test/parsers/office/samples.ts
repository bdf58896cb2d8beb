// Small office files, built in memory. Those in test/fixtures/office were saved by LibreOffice from
// the three flat OpenDocument files beside them, or from one line of text.
import { readFileSync } from 'node:fs';
import CFB from 'cfb';
import { zipSync } from 'fflate';
import type { Files } from '../../support/folders.js';

export function fixture(name: string) {
  return readFileSync(new URL(`../../fixtures/office/${name}`, import.meta.url));
}

export function zip(files: Files) {
  const members = Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(members)));
}

export function compoundFile(streams: Files): Buffer {
  const file = CFB.utils.cfb_new();
  for (const [name, content] of Object.entries(streams)) CFB.utils.cfb_add(file, name, Buffer.from(content));
  return CFB.write(file, { type: 'buffer' });
}

export function streamsOf(bytes: Buffer): Record<string, Buffer> {
  const streams = CFB.parse(bytes).FileIndex.filter(({ type, content }) => type === 2 && content);
  return Object.fromEntries(streams.map(({ name, content }) => [name, Buffer.from(content)]));
}

/** Little-endian numbers of one width. */
export function numbers(width: number, ...values: number[]) {
  const bytes = Buffer.alloc(width * values.length);
  for (const [index, value] of values.entries()) bytes.writeUIntLE(value, index * width, width);
  return bytes;
}

export const wide = (text: string) => Buffer.from(text, 'utf16le');

/** Each is a type and a target. Their ids are r0, r1 and so on. */
export function relations(...list: [string, string][]) {
  const items = list.map(
    ([type, target], index) => `<Relationship Id="r${index}" Type="urn:x/${type}" Target="${target}"/>`,
  );
  return `<Relationships>${items.join('')}</Relationships>`;
}

export function officePackage(main: string, parts: Files) {
  return zip({
    '[Content_Types].xml': '<Types/>',
    '_rels/.rels': relations(['officeDocument', main]),
    ...parts,
  });
}

export const run = (text: string, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;

export function docx(body: string, parts: Files = {}) {
  const document = `<w:document><w:body>${body}</w:body></w:document>`;
  return officePackage('word/document.xml', { 'word/document.xml': document, ...parts });
}

export interface PdfLine {
  text: string;
  x?: number;
  y: number;
  size?: number;
}

/** Lines of one column, evenly spaced. An empty one leaves a gap. */
export function column(lines: string[], x = 50): PdfLine[] {
  return lines.map((text, index) => ({ text, x, y: 700 - index * 14 })).filter(({ text }) => text !== '');
}

/** The objects are numbered from 1, and the first is the catalog. */
export function pdfOfObjects(objects: string[], trailer = '') {
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`;
  return Buffer.from(file + table + end, 'latin1');
}

export const pdfStream = (content: string) => `<</Length ${content.length}>>\nstream\n${content}\nendstream`;

/** A page is its lines, or its content as it is. The extras are added to those dictionaries. */
export function pdf(pages: (PdfLine[] | string)[], extras: Record<string, string> = {}, more: string[] = []) {
  const { catalog = '', page = '', info = '' } = extras;
  const allText = pages.flatMap((lines) => (typeof lines === 'string' ? [] : lines.map(({ text }) => text)));
  const foreign = [...new Set(allText.join('').replace(/[ -~]/g, ''))];
  const hex = (code: number, digits = 2) => code.toString(16).padStart(digits, '0');
  const codeOf = (letter: string) =>
    foreign.includes(letter) ? 0xa1 + foreign.indexOf(letter) : letter.charCodeAt(0);
  const encode = (text: string) => [...text].map((letter) => hex(codeOf(letter))).join('');
  const draw = ({ text, x = 50, y, size = 12 }: PdfLine) =>
    `BT /F ${size} Tf ${x} ${y} Td <${encode(text)}> Tj ET`;
  const toUnicode = foreign.map((letter) => `<${encode(letter)}> <${hex(letter.charCodeAt(0), 4)}>`);

  const firstPage = 5 + more.length;
  const kids = pages.map((_, index) => `${firstPage + index * 2} 0 R`);
  const objects = [
    `<</Type/Catalog/Pages 2 0 R${catalog}>>`,
    `<</Type/Pages/Count ${pages.length}/Kids[${kids.join(' ')}]/MediaBox[0 0 595 842]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding/ToUnicode 4 0 R>>',
    pdfStream(`begincmap ${foreign.length} beginbfchar ${toUnicode.join(' ')} endbfchar endcmap`),
    ...more,
    ...pages.flatMap((lines, index) => [
      `<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents ${firstPage + index * 2 + 1} 0 R${page}>>`,
      pdfStream(typeof lines === 'string' ? lines : lines.map(draw).join('\n')),
    ]),
    `<<${info}>>`,
  ];
  return pdfOfObjects(objects, `/Info ${objects.length} 0 R`);
}

const counted = (text: string) => Buffer.concat([numbers(4, text.length), wide(text)]);

function xlsbRecord(type: number, ...fields: Buffer[]) {
  const varint = (value: number) => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, value >> 7]);
  const data = Buffer.concat(fields);
  return Buffer.concat([Buffer.from([...varint(type), ...varint(data.length)]), data]);
}

export const XLSB = officePackage('xl/workbook.bin', {
  'xl/workbook.bin': xlsbRecord(156, numbers(4, 0, 1), counted('r0'), counted('Склад')),
  'xl/_rels/workbook.bin.rels': relations(
    ['worksheet', 's.bin'],
    ['sharedStrings', 't.bin'],
    ['styles', 'f.bin'],
  ),
  'xl/t.bin': xlsbRecord(19, numbers(1, 0), counted('Погрузчик')),
  'xl/f.bin': Buffer.concat([
    xlsbRecord(617),
    xlsbRecord(47, numbers(2, 0, 0)),
    xlsbRecord(47, numbers(2, 0, 14)),
  ]),
  'xl/s.bin': Buffer.concat([
    xlsbRecord(0),
    xlsbRecord(7, numbers(4, 0, 0, 0)),
    xlsbRecord(2, numbers(4, 1, 1, 45366 * 4 + 2)),
    xlsbRecord(0),
    xlsbRecord(8, numbers(4, 0, 0), counted('computed')),
    xlsbRecord(13, numbers(4, 0, 1250 * 4 + 3)),
  ]),
});

export const VSDX = zip({
  '[Content_Types].xml': '<Types/>',
  '_rels/.rels': relations(['document', 'visio/document.xml']),
  'visio/document.xml': '<VisioDocument/>',
  'visio/_rels/document.xml.rels': relations(['pages', 'pages.xml'], ['masters', 'masters.xml']),
  'visio/pages.xml': '<Pages><Page ID="0" Name="Офис"><Rel r:id="r0"/></Page></Pages>',
  'visio/_rels/pages.xml.rels': relations(['page', 'page1.xml']),
  'visio/masters.xml': '<Masters><Master ID="2"><Rel r:id="r0"/></Master></Masters>',
  'visio/_rels/masters.xml.rels': relations(['master', 'master1.xml']),
  'visio/master1.xml': '<Shapes><Shape ID="5"><Text>Firewall</Text></Shape></Shapes>',
  'visio/page1.xml': `<Shapes><Shape ID="1" Master="2"/><Shape ID="2" Master="2"><Cell N="Width" V="7"/>
    <Section N="Property"><Row><Cell N="Value" V="10.0.0.1" U="STR"/></Row></Section>
    <Text><cp IX="0"/>Core\nrou<cp IX="1"/>ter</Text></Shape></Shapes>`,
});

const glyphs = (x: number, y: number, text: string) =>
  `<Glyphs OriginX="${x}" OriginY="${y}" FontRenderingEmSize="10" UnicodeString="${text}"/>`;

export const XPS = zip({
  '[Content_Types].xml': '<Types/>',
  '_rels/.rels': relations(['fixedrepresentation', '/all.fdseq']),
  'all.fdseq': '<FixedDocumentSequence><DocumentReference Source="/d/a.fdoc"/></FixedDocumentSequence>',
  'd/a.fdoc': '<FixedDocument><PageContent Source="1.fpage"/><PageContent Source="2.fpage"/></FixedDocument>',
  'd/1.fpage': `<FixedPage>${glyphs(0, 10, 'The ware')}${glyphs(40, 10, 'house')}${glyphs(0, 22, 'is shut.')}</FixedPage>`,
  'd/2.fpage': `<FixedPage>${glyphs(0, 10, 'Total')}<Canvas RenderTransform="1,0,0,1,90,0">${glyphs(0, 10, '42')}</Canvas></FixedPage>`,
});
