import { describe, expect, test } from 'vitest';
import { headingsOf, openParser, placeOf } from '../support.js';
import { docx, fixture, officePackage, relations, run, wide, zip } from './samples.js';

const { documentOf, outcomeOf, textOf } = openParser();
const paragraph = (...runs: string[]) => `<w:p>${runs.join('')}</w:p>`;
const shape = (text: string, type = 'body') =>
  `<p:sp><p:ph type="${type}"/><a:p><a:t>${text}</a:t></a:p></p:sp>`;

describe('DOCX', () => {
  const mark = (type: string) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;

  test.each([
    [
      'hidden text',
      [run('seen'), run(' secret', '<w:vanish/>'), run(' too', '<w:vanish w:val="0"/>')],
      'seen too',
    ],
    ['moved text', [`<w:moveFrom>${run('old')}</w:moveFrom><w:moveTo>${run('new')}</w:moveTo>`], 'new'],
    [
      'a result inside a field code',
      [mark('begin'), run('code'), mark('separate'), run('result'), mark('end')],
      'result',
    ],
    [
      'hyphens',
      [run('B'), '<w:r><w:noBreakHyphen/></w:r>', run('12 re'), '<w:softHyphen/>', run('al')],
      'B-12 real',
    ],
  ])('shows %s as Word does', async (_, runs, text) => {
    expect(await textOf('a.docx', docx(paragraph(...runs)))).toBe(text);
  });

  test('knows a heading by the name of its style or of its base', async () => {
    const styled = (id: string, text: string) =>
      paragraph(`<w:pPr><w:pStyle w:val="${id}"/></w:pPr>`, run(text));
    const bytes = docx(styled('1', 'Глава') + styled('mine', 'Раздел') + styled('a', 'Текст'), {
      'word/_rels/document.xml.rels': relations(['styles', 'styles.xml']),
      'word/styles.xml': `<w:style w:styleId="1"><w:name w:val="heading 1"/></w:style>
        <w:style w:styleId="mine"><w:basedOn w:val="1"/></w:style>`,
    });
    expect(headingsOf(await documentOf('a.docx', bytes))).toEqual(['Глава', 'Раздел']);
  });

  test('gives the labels of charts and the text of embedded workbooks', async () => {
    const bytes = docx(paragraph(run('Report')), {
      'word/_rels/document.xml.rels': relations(['chart', 'c.xml'], ['package', '/word/sums.xlsx']),
      'word/c.xml': '<c:strCache><c:v>Winter</c:v></c:strCache><c:numCache><c:v>0.3333</c:v></c:numCache>',
      'word/sums.xlsx': fixture('budget.xlsx'),
    });
    const document = await documentOf('a.docx', bytes);
    expect(document.text).toMatch(/^Report\nWinter\nsums.xlsx\n/);
    expect(placeOf(document, 'forklift')).toBe('attachment sums.xlsx > sheet Assets');
  });

  test('may keep its text under another name, in UTF-16', async () => {
    const bytes = officePackage('word/document2.xml', {
      'word/document2.xml': wide(`\ufeff${paragraph(run('Ёж'))}`),
    });
    expect(await textOf('a.docm', bytes)).toBe('Ёж');
  });

  test('with no words has no text, and is not damaged', async () => {
    expect(await outcomeOf('a.docx', docx('<w:p/>'))).toMatchObject({ status: 'no-text' });
  });

  test('nested 100,000 deep is refused', async () => {
    expect(await outcomeOf('a.docx', docx('<w:tbl>'.repeat(100_000)))).toMatchObject({ status: 'too-large' });
  });

  test('expands no entity that it declares', async () => {
    const xml = `<!DOCTYPE d [<!ENTITY x "expanded">]>${paragraph(run('a &x; b'))}`;
    expect(await textOf('a.docx', docx('', { 'word/document.xml': xml }))).toBe('a &x; b');
  });
});

describe('XLSX', () => {
  function workbook(cells: string, { format = '0', pattern = '', settings = '', strings = '' } = {}) {
    const custom = pattern && `<numFmt numFmtId="${format}" formatCode='${pattern}'/>`;
    return officePackage('xl/workbook.xml', {
      'xl/workbook.xml': `<workbookPr ${settings}/><sheet name="Empty" r:id="r2"/><sheet name="S" r:id="r0"/>`,
      'xl/_rels/workbook.xml.rels': relations(
        ['worksheet', 's.xml'],
        ['styles', 'f.xml'],
        ['worksheet', 'e.xml'],
      ),
      'xl/f.xml': `${custom}<cellXfs><xf/><xf numFmtId="${format}"/></cellXfs>`,
      'xl/SharedStrings.xml': strings,
      'xl/s.xml': cells,
      'xl/e.xml': '<worksheet/>',
    });
  }
  const RUSSIAN = '<si><t>Счёт</t></si>';

  test.each([
    ['45366', { format: '14' }, '2024-03-15'],
    ['45366', { format: '14', strings: RUSSIAN }, '15.03.2024'],
    ['43904', { format: '14', settings: 'date1904="1"' }, '2024-03-15'],
    ['1.5', { format: '46', settings: 'date1904="1"' }, '36:00:00'],
    ['45366.4375', { format: '20' }, '10:30'],
    ['45366', { format: '164', pattern: '[$-FC19]d mmmm yyyy "г."', strings: RUSSIAN }, '15 марта 2024 г.'],
    [
      '45366',
      { format: '164', pattern: '[$-F800]dddd, mmmm dd, yyyy', strings: RUSSIAN },
      '15 марта 2024 г.',
    ],
    ['1234.5', { format: '164', pattern: '#,##0.00_р_.' }, '1 234,50'],
    ['42', { format: '164', pattern: '000000' }, '000042'],
    ['42', { format: '164', pattern: '"unclosed' }, '42'],
    ['0.30000000000000004', {}, '0.3'],
  ])('shows %s with %j as %s', async (value, options, shown) => {
    expect(await textOf('a.xlsx', workbook(`<c s="1"><f>A1</f><v>${value}</v></c>`, options))).toBe(
      `S\n${shown}`,
    );
  });

  test('reads shared, inline and computed strings, and page headers', async () => {
    const strings = '<si><r><t>Ware</t></r><r><t>house_x000D_one</t></r><rPh><t>guide</t></rPh></si>';
    const cells = `<x:c t="s"><x:v>0</x:v></x:c><c t="inlineStr"><is><t>two</t></is></c><c t="str"><v>three</v></c>
      <c t="e"><v>#REF!</v></c><oddHeader>&amp;L&amp;"Arial,Bold"R&amp;&amp;D&amp;RPage &amp;P</oddHeader>`;
    expect(await textOf('a.xlsx', workbook(cells, { strings }))).toBe('S\nWarehouse one\ttwo\tthree\nR&D');
  });

  test('stops at the limit on text', async () => {
    const bytes = workbook('<c t="s"><v>0</v></c>'.repeat(1000), { strings: RUSSIAN });
    const document = await openParser({ limits: { textLength: 100 } }).documentOf('a.xlsx', bytes);
    expect(document.truncated).toBe(true);
    expect(document.text.length).toBeLessThanOrEqual(100);
  });
});

test('PPTX slides come in the order of the show, with diagrams and comments but no slide numbers', async () => {
  const bytes = officePackage('ppt/presentation.xml', {
    'ppt/presentation.xml': '<p:sldId id="256" r:id="r1"/><p:sldId id="257" r:id="r0"/><p14:sldId id="256"/>',
    'ppt/_rels/presentation.xml.rels': relations(['slide', 'slides/1.xml'], ['slide', 'slides/2.xml']),
    'ppt/slides/1.xml': shape('Last') + shape('2', 'sldNum'),
    'ppt/slides/2.xml': shape('First', 'ctrTitle'),
    'ppt/slides/_rels/1.xml.rels': relations(['diagramData', '../d.xml'], ['comments', '../c.xml']),
    'ppt/d.xml': '<dgm:t><a:p><a:t>Step</a:t></a:p></dgm:t>',
    'ppt/c.xml': '<p:cm><p:text>Shorten</p:text></p:cm>',
  });
  const document = await documentOf('a.ppsx', bytes);
  expect(document).toMatchObject({ title: 'First', text: 'First\nLast\nStep\nShorten' });
  expect(placeOf(document, 'Shorten')).toBe('slide 2');
});

test('ODT leaves out hidden text, and keeps a footer that is only a telephone number', async () => {
  const content = `<office:automatic-styles>
      <style:style style:name="T1"><style:text-properties text:display="none"/></style:style>
    </office:automatic-styles>
    <office:body><office:text>
      <text:p>seen <text:span text:style-name="T1">secret <text:span>too</text:span></text:span>again</text:p>
      <text:section text:display="none"><text:p>draft</text:p></text:section>
    </office:text></office:body>`;
  const styles = '<office:master-styles><text:p>555-01-42</text:p></office:master-styles>';
  const mimetype = 'application/vnd.oasis.opendocument.text';
  const bytes = zip({ mimetype, 'content.xml': content, 'styles.xml': styles });
  expect(await textOf('a.odt', bytes)).toBe('seen again\n555-01-42');
});

describe('EPUB', () => {
  const book = (encryptedPath: string) =>
    zip({
      mimetype: 'application/epub+zip',
      'META-INF/container.xml': '<rootfile full-path="OPS/book.opf"/>',
      'META-INF/encryption.xml': `<enc:CipherReference URI="${encryptedPath}"/>`,
      'OPS/book.opf': `<metadata><dc:title>Сказки</dc:title><dc:creator>Анна</dc:creator></metadata>
        <item id="b" href="b.xhtml"/><item id="a" href="part%201.xhtml"/><itemref idref="a"/><itemref idref="b"/>`,
      'OPS/b.xhtml': '<p>Конец</p>',
      'OPS/part 1.xhtml': '<head><title/></head><h1>Начало</h1>',
    });

  test('gives its chapters in reading order, even if a font is encrypted', async () => {
    const document = await documentOf('a.epub', book('OPS/font.otf'));
    expect(document).toMatchObject({
      title: 'Сказки',
      text: 'Начало\nКонец',
      attributes: { author: ['Анна'] },
    });
    expect(headingsOf(document)).toEqual(['Начало']);
  });

  test('with an encrypted chapter is reported as encrypted', async () => {
    expect(await outcomeOf('a.epub', book('OPS/b.xhtml'))).toMatchObject({ status: 'encrypted' });
  });
});
