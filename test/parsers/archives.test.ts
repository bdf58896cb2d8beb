import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { archive, rar } from './container-samples.js';
import { zip } from './office/samples.js';
import { openParser, placeOf } from './support.js';

const { documentOf, outcomeOf } = openParser();
const TAR = gunzipSync(archive('tender.tgz'));
const PACKED_TARS = ['tender.tgz', 'tender.tar.bz2', 'tender.tar.xz', 'tender.tar.zst'];

test.each(['tender.7z', ...PACKED_TARS])(
  '%s gives its members, and names what it leaves unread',
  async (name) => {
    for (const savedAs of [name, 'unnamed', 'misnamed.zip']) {
      const document = await documentOf(savedAs, archive(name));
      expect(placeOf(document, 'Заявление на отпуск')).toBe('member Документы/заявка.txt');
      expect(placeOf(document, 'Tender terms')).toBe('member terms.html');
      expect(document.text).not.toContain('link.html');
      expect(document).toMatchObject({
        unread: 1,
        warnings: [expect.stringMatching(/photo\.jpg: it is an image/)],
      });
    }
  },
);

test.each(PACKED_TARS)('%s keeps a name that is too long for a header', async (name) => {
  const document = await documentOf(name, archive(name));
  expect(placeOf(document, 'deep words')).toBe(`member ${'длинная-папка-'.repeat(5)}/deep.txt`);
});

test('a RAR archive is read, and a name that leads outside it is only a name', async () => {
  const document = await documentOf('a.rar', rar({ '..\\..\\a.txt': 'first', 'docs\\b.txt': 'second' }));
  expect([placeOf(document, 'first'), placeOf(document, 'second')]).toEqual([
    'member ../../a.txt',
    'member docs/b.txt',
  ]);
});

test('a damaged member of a RAR archive costs only itself', async () => {
  const bytes = rar({ 'a.txt': '100 roubles', 'b.txt': 'second' });
  bytes.write('9', bytes.indexOf('100'));
  expect(await documentOf('a.rar', bytes)).toMatchObject({
    text: 'a.txt\nb.txt\nsecond',
    warnings: ['a.txt: it is damaged'],
  });
});

test.each([
  ['locked.7z', archive('locked.7z')],
  ['locked-names.7z', archive('locked-names.7z')],
  ['locked-names.rar', rar({ 'a.txt': 'some secret words' }, 0x80)],
])('%s is encrypted', async (name, bytes) => {
  expect(await outcomeOf(name, bytes)).toMatchObject({ status: 'encrypted', title: name });
});

test('the open members of an archive are read beside those with a password', async () => {
  const document = await documentOf('a.7z', archive('half-locked.7z'));
  expect(document.text).toContain('Заявление на отпуск');
  expect(document.warnings).toEqual(['terms.html: it is protected by a password']);
});

test.each(['tender.7z', ...PACKED_TARS])('%s is corrupt when it is cut short', async (name) => {
  expect(await outcomeOf(name, archive(name).subarray(0, 150))).toMatchObject({ status: 'corrupt' });
});

test.each([
  ['a.tar', TAR.subarray(0, TAR.indexOf('deep words') + 2), 'Tender terms'],
  ['a.rar', rar({ 'a.txt': 'Tender terms', 'b.txt': 'lost words' }).subarray(0, -4), 'Tender terms'],
])('%s that is cut short gives what comes before the cut, and says so', async (name, bytes, words) => {
  const document = await documentOf(name, bytes);
  expect(document.text).toContain(words);
  expect(document.warnings.join()).toMatch(/damaged/);
});

test.each(['bomb.7z', 'bomb.txt.xz'])('%s is stopped at the unpacked size', async (name) => {
  const small = openParser({ limits: { unpackedSize: 100_000 } });
  const reason = expect.stringContaining('UnpackedSize');
  expect(await small.outcomeOf(name, archive(name))).toMatchObject({ status: 'too-large', reason });
});

test('the size that one file may have binds the members of a packed tar, and not the tar', async () => {
  const strict = openParser({ limits: { documentSize: 1000 } });
  expect(await strict.textOf('a.tgz', archive('tender.tgz'))).toContain('Tender terms');
  expect(await strict.outcomeOf('a.7z', archive('bomb.7z'))).toMatchObject({
    reason: expect.stringContaining('DocumentSize'),
  });
});

test('keys and settings in an archive are named and not read, and a member with no extension is read', async () => {
  const key = '-----BEGIN OPENSSH PRIVATE KEY-----\nsecret';
  const files = { id_rsa: 'secret', 'app/web.config': 'secret', deploy: key, README: 'Read me' };
  expect(await documentOf('a.zip', zip(files))).toMatchObject({
    text: 'id_rsa\napp/web.config\ndeploy\nREADME\nRead me',
    unread: 3,
  });
});

test('Exclude sees an archive as a folder, and leaves not even the name of a member', async () => {
  const rule = (text: string) => ({ kind: 'pattern', text, base: 'file:///share/' }) as const;
  const exclude = [rule('Документы/'), rule('/a.zip/pay*')];
  const bytes = zip({ 'pay 100%.txt': 'salaries', 'b.tgz': archive('tender.tgz') });
  const { text, warnings } = await documentOf('a.zip', bytes, { exclude });
  expect(text).toContain('Tender terms');
  expect(text).not.toMatch(/pay|salaries|заявка|отпуск/);
  expect(warnings).toContain('b.tgz/Документы/заявка.txt: it matches the Exclude rule Документы/');
});

test('past twenty, what is left unread is only counted', async () => {
  const files = Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`${index}.dwg`, 'x']));
  const { unread, warnings } = await documentOf('a.zip', zip(files));
  expect([unread, warnings.length, warnings.at(-1)]).toEqual([25, 21, 'and 5 more were left unread']);
});
