import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { openParser, placeOf } from './support.js';

const { documentOf, outcomeOf, textOf } = openParser();
const RUSSIAN = 'Заявление на отпуск подают за две недели';

function zip(files: Record<string, string | Uint8Array>) {
  const entries = Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

/** Changes a field in each entry of a zip's directory. */
function patchDirectory(archive: Buffer, patch: (entryStart: number) => void) {
  for (const { index } of archive.toString('latin1').matchAll(new RegExp(`PK${'\x01\x02'}`, 'g')))
    patch(index);
  return archive;
}

function multipart(headers: string, type: string, ...parts: string[]) {
  const body = parts.map((part) => `--cut\r\n${part}\r\n`).join('');
  return `${headers}\r\nContent-Type: multipart/${type}; boundary=cut\r\n\r\n${body}--cut--\r\n`;
}

function attachment(name: string, content: string | Uint8Array, type = 'application/octet-stream') {
  const headers = `Content-Type: ${type}\r\nContent-Disposition: attachment; filename="${name}"`;
  return `${headers}\r\nContent-Transfer-Encoding: base64\r\n\r\n${Buffer.from(content).toString('base64')}`;
}

describe('ZIP and gzip', () => {
  test('each member is read under its name, and clutter is not', async () => {
    const document = await documentOf(
      'a.zip',
      zip({
        'docs/План.html': '<title>Plan</title><h1>Goals</h1>',
        'photo.jpg': 'x',
        '__MACOSX/._a.txt': 'x',
        'inner.zip': zip({ 'b.txt.gz': gzipSync('deep words') }),
      }),
    );
    expect(document.text).toBe('docs/План.html\nPlan\nGoals\nphoto.jpg\ninner.zip\nb.txt.gz\ndeep words');
    expect(document.title).toBe('a.zip');
    expect(placeOf(document, 'Goals')).toBe('member docs/План.html');
    expect(placeOf(document, 'deep words')).toBe('member inner.zip > member b.txt.gz');
  });

  test.each([
    ['ibm866', 'Отчёт'],
    ['ibm866', 'ПЛАН work'],
    ['utf-8', 'Отчёт'],
    ['windows-1251', 'Отчёт за год'],
    ['cp850', 'Résumé für März'],
  ])('a name in unmarked %s is read: %s', async (charset, word) => {
    const name = iconv.encode(word, charset).toString('latin1');
    const standIn = 'X'.repeat(name.length);
    const archive = zip({ [`${standIn}.txt`]: 'text' })
      .toString('latin1')
      .replaceAll(standIn, name);
    expect(await textOf('a.zip', Buffer.from(archive, 'latin1'))).toBe(`${word}.txt\ntext`);
  });

  test('a bad member costs a warning that names it', async () => {
    const document = await documentOf('a.zip', zip({ 'bad.docx': 'PK\x03\x04 cut', 'good.txt': 'text' }));
    expect(document.text).toBe('bad.docx\ngood.txt\ntext');
    expect(document.warnings).toEqual([expect.stringMatching(/^bad\.docx: it is damaged/)]);
  });

  test('a member with a wrong checksum is named, and its garbled text is not read', async () => {
    const files = { 'price.txt': Buffer.from('100 roubles'), 'good.txt': Buffer.from('text') };
    const archive = Buffer.from(zipSync(files, { level: 0 }));
    archive.write('9', archive.indexOf('100 roubles'));
    const document = await documentOf('a.zip', archive);
    expect(document.text).toBe('price.txt\ngood.txt\ntext');
    expect(document.warnings).toEqual([expect.stringMatching(/^price\.txt: it is damaged.*checksum/)]);
  });

  test('an archive with a password is encrypted, and one that is cut short is corrupt', async () => {
    const archive = zip({ 'a.txt': 'text' });
    expect((await outcomeOf('a.zip', archive.subarray(0, 40))).status).toBe('corrupt');
    expect((await outcomeOf('a.txt.gz', gzipSync(RUSSIAN).subarray(0, 30))).status).toBe('corrupt');
    const locked = patchDirectory(archive, (start) => archive.writeUInt16LE(1, start + 8));
    expect((await outcomeOf('a.zip', locked)).status).toBe('encrypted');
  });

  test.each(['page.html.gz', 'page.gz'])('%s is the document inside it', async (name) => {
    expect(await outcomeOf(name, gzipSync('<html><title>Plan</title>Text'))).toMatchObject({
      mime: 'application/gzip',
      document: { title: 'Plan', text: 'Text' },
    });
  });
});

describe('limits on archives', () => {
  const small = openParser({ limits: { unpackedSize: 1024 * 1024, archiveMembers: 8 } });
  const filler = Buffer.alloc(700_000, 'a ');
  const bomb = Buffer.concat([filler, filler]);
  const tooLarge = (key: string) => ({ status: 'too-large', reason: expect.stringContaining(key) });

  test('the unpacked size is counted on real output, not on what is declared', async () => {
    const archive = zip({ 'a.txt': bomb });
    patchDirectory(archive, (start) => archive.writeUInt32LE(10, start + 24));
    expect(await small.outcomeOf('a.zip', archive)).toMatchObject(tooLarge('UnpackedSize'));
    expect(await small.outcomeOf('a.html.gz', gzipSync(bomb))).toMatchObject(tooLarge('UnpackedSize'));
  });

  test('an office file is bound by the unpacked size too', async () => {
    const docx = zip({ '[Content_Types].xml': '<Types/>', 'word/document.xml': bomb });
    expect(await small.outcomeOf('a.docx', docx)).toMatchObject(tooLarge('UnpackedSize'));
  });

  test('members at every depth share the unpacked size', async () => {
    const document = await small.documentOf(
      'a.zip',
      zip({ 'a.txt': filler, 'b.zip': zip({ 'c.txt': filler }) }),
    );
    expect(document.truncated).toBe(true);
    expect(document.warnings[0]).toMatch(/^b\.zip\/c\.txt: .*UnpackedSize/);
  });

  test('a member larger than a file may be is passed over, and the rest are read', async () => {
    const strict = openParser({ limits: { documentSize: 100_000 } });
    const document = await strict.documentOf('a.zip', zip({ 'a.txt': bomb, 'b.txt': 'text' }));
    expect(document.text).toBe('a.txt\nb.txt\ntext');
    expect(document.warnings).toEqual([expect.stringContaining('DocumentSize')]);
  });

  test('an archive nested 50 deep is refused', async () => {
    let archive = zip({ 'a.txt': 'text' });
    for (let depth = 1; depth < 50; depth++) archive = zip({ 'a.zip': archive });
    expect(await outcomeOf('a.zip', archive)).toMatchObject(tooLarge('ArchiveDepth'));
  });

  test('members past the limit are left out, counted and named', async () => {
    const files = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`f${index}.txt`, 'text']));
    const document = await small.documentOf('a.zip', zip(files));
    expect(document.parts).toHaveLength(8);
    expect(document).toMatchObject({
      truncated: true,
      unread: 4,
    });
    expect(document.warnings[0]).toMatch(/^f8\.txt: .*ArchiveMembers/);
  });
});

describe('mail', () => {
  test('a message gives its subject, people, date, body and attachments', async () => {
    const subject = `=?koi8-r?B?${iconv.encode('Отпуск', 'koi8-r').toString('base64')}?=`;
    const message = multipart(
      `From: Anna <anna@example.test>\r\nTo: hr@example.test\r\nSubject: ${subject}\r\nDate: 4 May 2026 13:00 +0300`,
      'mixed',
      'Content-Type: text/plain\r\n\r\n> See the\r\n> form.',
      attachment('form.txt', iconv.encode(RUSSIAN, 'windows-1251')),
      attachment('old.zip', zip({ 'a.txt': 'zipped words' }), 'text/plain'),
      'Content-Type: message/rfc822\r\n\r\nSubject: Earlier\r\n\r\nforwarded words',
    );
    const document = await documentOf('a.eml', message);
    expect(document).toMatchObject({
      title: 'Отпуск',
      modified: Date.UTC(2026, 4, 4, 10),
      attributes: { author: ['Anna'] },
    });
    expect(document.text).toMatch(/^Anna <anna@example.test>\nhr@example.test\nSee the form\.\n/);
    expect(placeOf(document, 'See the form')).toBe('');
    expect(placeOf(document, RUSSIAN)).toBe('attachment form.txt');
    expect(placeOf(document, 'zipped words')).toBe('attachment old.zip > member a.txt');
    expect(placeOf(document, 'Earlier\nforwarded words')).toBe('attachment message.eml');
  });

  test.each(['\uFEFFSubject: Hi\r\n\r\nHello', '\nSubject: Hi\n\nHello', 'Subject: Hi\r\rHello'])(
    '%j is a message',
    async (message) => {
      expect(await documentOf('a.eml', message)).toMatchObject({ title: 'Hi', text: 'Hello' });
    },
  );

  test('documents are read wherever they are attached, and pictures of the body are not counted', async () => {
    const document = await documentOf(
      'a.eml',
      multipart(
        'Subject: Hi',
        'related',
        'Content-Type: text/html\r\n\r\n<p>Body',
        'Content-Type: application/rtf\r\nContent-ID: <x>\r\nContent-Disposition: inline; filename=a.rtf\r\n\r\n{\\rtf1 related}',
        'Content-Type: image/png; name=logo.png\r\nContent-ID: <y>\r\n\r\nx',
        'Content-Type: message/news\r\n\r\nSubject: Posted\r\n\r\nnews words',
      ),
    );
    expect(document).toMatchObject({
      text: 'Body\na.rtf\nrelated\nmessage.eml\nPosted\nnews words',
      unread: 0,
    });
  });

  test('a body in two forms is read once', async () => {
    const bodies = ['Content-Type: text/plain\r\n\r\nHello', 'Content-Type: text/html\r\n\r\n<b>H</b>ello'];
    expect(await textOf('a.eml', multipart('Subject: Hi', 'alternative', ...bodies))).toBe('Hello');
  });

  test.each(['koi8-r', 'windows-1251'])('old mail in undeclared %s is read', async (charset) => {
    const message = iconv.encode(`Subject: Отпуск за свой счёт\n\n${RUSSIAN}`, charset);
    expect(await documentOf('a.eml', message)).toMatchObject({ title: 'Отпуск за свой счёт', text: RUSSIAN });
  });

  test('a message that is encrypted, or has no headers, says so', async () => {
    const locked = 'Subject: Hi\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nQUJD';
    expect((await outcomeOf('a.eml', locked)).status).toBe('encrypted');
    expect((await outcomeOf('a.eml', 'just words')).status).toBe('corrupt');
  });

  test.each(['a.mht', 'a.doc'])(
    'a saved page named %s is read without its styles and pictures',
    async (name) => {
      const saved = multipart(
        'MIME-Version: 1.0',
        'related',
        'Content-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n<title>Plan</title><p id=3Da>Ware=\r\nhouse',
        'Content-Type: text/css\r\n\r\np { color: red }',
        'Content-Type: image/png; name=logo.png\r\nContent-ID: <a>\r\n\r\nx',
      );
      expect(await outcomeOf(name, saved)).toMatchObject({
        mime: 'multipart/related',
        document: { title: 'Plan', text: 'Warehouse' },
      });
    },
  );
});
