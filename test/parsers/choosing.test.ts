import { zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { openParser } from './support.js';

const { parser, documentOf, outcomeOf } = openParser();

describe('names and types', () => {
  test.each([
    ['file:///a/Report.PDF', undefined, 'application/pdf'],
    ['file:///a/photo.jpg', undefined, undefined],
    ['file:///a/README', undefined, 'application/octet-stream'],
    ['file:///a/run.py', undefined, 'text/x-source-code'],
    ['http://a.test/app.js', '', undefined],
    ['http://a.test/a.pdf', 'Text/HTML; charset=utf-8', 'text/html'],
    ['http://a.test/a.html', 'image/png', undefined],
    ['http://a.test/a.pdf?v=1.2', 'application/octet-stream', 'application/pdf'],
    ['http://a.test/a.md', '', 'text/markdown'],
    ['http://a.test/a.iso', 'application/octet-stream', undefined],
    ['http://a.test/get.php?id=1', 'application/force-download', 'application/octet-stream'],
    ['http://a.test/', '', 'application/octet-stream'],
  ])('%s sent as %j is %s', (url, contentType, mime) => {
    expect(parser.mimeOf({ url, contentType })).toBe(mime);
  });

  test('Extensions add to a format and take from another', () => {
    const formats = [
      { mimeType: 'text/html', extensions: ['tpl', 'txt'] },
      { mimeType: 'text/x-sql', extensions: ['sql'] },
    ];
    const remapped = openParser({ formats }).parser;
    const types = ['a.tpl', 'a.txt', 'a.htm', 'a.sql'].map((name) =>
      remapped.mimeOf({ url: `file:///${name}` }),
    );
    expect(types).toEqual(['text/html', 'text/html', 'text/html', 'text/x-sql']);
  });
});

describe('a file under the wrong name', () => {
  const html = '<html><body><p>needle</p></body></html>';

  test.each([
    ['a.doc', '{\\rtf1\\ansi needle}', 'application/rtf'],
    ['a.txt', '{\\rtf1\\ansi needle}', 'application/rtf'],
    ['a.doc', `\uFEFF\r\n${html}`, 'text/html'],
    ['a.doc', iconv.encode(html, 'utf-16le', { addBOM: true }), 'text/html'],
    ['a.pdf', `<?xml version="1.0"?><!DOCTYPE html>${html}`, 'text/html'],
    ['a.odt', html, 'text/html'],
    ['a.xls', '<table><tr><td>needle</table>', 'text/html'],
    ['a.xls', '<?xml version="1.0"?><Workbook><Cell>needle</Cell></Workbook>', 'application/xml'],
    ['a.xls', 'item\tneedle\n', 'text/plain'],
    ['a.docx', zipSync({ 'a.txt': Buffer.from('needle') }), 'application/zip'],
    ['page', html, 'text/html'],
  ])('%s is read by what it holds: %#', async (name, content, mime) => {
    const document = { text: expect.stringMatching(/needle$/) };
    expect(await outcomeOf(name, content)).toMatchObject({ mime, document });
  });

  test('a text file that quotes HTML stays text', async () => {
    expect((await documentOf('a.txt', html)).text).toBe(html);
  });
});

describe('a file that cannot be read keeps its name', () => {
  test.each(['b.txt', 'c.pdf', 'd.docx', 'e.html', 'f.zip'])('%s of no bytes is empty', async (title) => {
    expect(await outcomeOf(title, '')).toMatchObject({ status: 'empty', reason: 'it is empty', title });
  });

  test.each(['a.pdf', 'a.docx', 'a.zip'])('%s full of other words is corrupt', async (title) => {
    expect(await outcomeOf(title, 'not what it says')).toMatchObject({ status: 'corrupt', title });
  });

  test('a file of an unknown kind is unsupported', async () => {
    const outcome = await outcomeOf('Схема #1.dwg', Buffer.from([1, 2, 3]));
    expect(outcome).toMatchObject({ status: 'unsupported', title: 'Схема #1.dwg' });
  });

  test('a file past the size limit names the limit', async () => {
    const outcome = await openParser({ limits: { documentSize: 1024 } }).outcomeOf('a.txt', 'a'.repeat(2048));
    expect(outcome).toMatchObject({
      status: 'too-large',
      reason: expect.stringMatching(/2 KB.*1 KB.*DocumentSize/),
    });
  });
});

describe('titles', () => {
  test.each([
    '',
    ' - ',
    'Microsoft Word - Document1',
    'Untitled Document',
    'Новая страница 1',
    'Презентация PowerPoint',
    'Слайд 1',
    'Книга1',
    'C:\\Temp\\scan',
    'draft_v2.docx',
  ])('%j gives way to the first heading, or else to the name', async (junk) => {
    expect((await documentOf('a.html', `<title>${junk}</title><h2>Leave</h2>`)).title).toBe('Leave');
    expect((await documentOf('100% cotton.html', `<title>${junk}</title>Text`)).title).toBe(
      '100% cotton.html',
    );
  });

  test.each([
    'Documentation',
    'Книга жалоб',
    'Microsoft Word for beginners',
    'Export to .pdf',
    '1984',
    'C++',
  ])('%j is a title', async (title) => {
    expect((await documentOf('a.html', `<title>${title}</title><h1>Other</h1>`)).title).toBe(title);
  });
});

describe('what is never read', () => {
  const PEM = '-----BEGIN RSA PRIVATE KEY-----\nMIIE';

  test.each([
    ...['id_rsa', 'ID_ED25519.bak', 'site.key', 'ca.PEM', 'staff.kdbx', 'shadow'].map((name) => [
      name,
      'words',
    ]),
    ...[
      'web.config',
      'prod.env',
      'app.yml~',
      'appsettings.Production.json',
      'wp-config.php.old',
      'credentials',
    ].map((name) => [name, 'words']),
    ['deploy', PEM],
    ['notes.txt', `\uFEFF\r\n${PEM}`],
    ['putty', 'PuTTY-User-Key-File-3: ssh-rsa'],
    ['robot.json', JSON.stringify({ type: 'service_account', private_key: PEM })],
  ])('%s is known by its name only', async (name, content) => {
    expect(await outcomeOf(name, content)).toMatchObject({ status: 'withheld', title: name });
  });

  test.each(['configuration guide.txt', 'keys.md', 'README', 'Order of 05.03.2024', 'app.log.1'])(
    '%s is read',
    async (name) => {
      expect((await documentOf(name, `Paste the line ${PEM}`)).text).toContain('Paste the line');
    },
  );

  test('DocFormat can ask for settings files, but not for keys', async () => {
    const asking = openParser({ formats: [{ mimeType: 'text/plain', extensions: ['ini', 'pem'] }] });
    expect(await asking.textOf('a.ini', 'port = 80')).toBe('port = 80');
    expect((await asking.outcomeOf('a.pem', 'words')).status).toBe('withheld');
  });
});
