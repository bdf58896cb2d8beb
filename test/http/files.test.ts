import { mkdirSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { hide, runIndex } from '../../src/index.js';
import { writeFiles } from '../support/folders.js';
import { html, SHARE, send, serveIntranet } from './intranet.js';

const NAMES = [
  'Order #7.txt',
  '100% cotton.txt',
  'a%20b.txt',
  'a b.txt',
  'C++ notes.txt',
  'Отчёт "2026".txt',
];

let site;
const getFile = (path, headers = {}) => site.get('/file', { url: site.fileUrl(path) }, headers);

beforeAll(async () => {
  site = await serveIntranet(
    {
      ...Object.fromEntries(NAMES.map((name) => [`share/${name}`, `Text of ${name}`])),
      'share/digits.txt': '0123456789',
      'share/page.html': html('Page', '<p>Words</p><script>alert(1)</script>'),
      'share/data.xml': '<a xmlns="http://www.w3.org/1999/xhtml">Words</a>',
      'share/cut.pdf': '%PDF-1.4 cut short',
      'share/excluded.txt': 'Secret',
      'share/hr/pay.txt': 'Secret',
      'outside/pay.txt': 'Secret',
      'www/index.php': '<?php $password = "Secret"; ?><p>Welcome</p>',
      'www/about.html': '<p>Welcome</p>',
      ...Object.fromEntries(
        ['a', 'b', 'c', 'd', 'folder/pay'].map((name) => [`share/${name}.txt`, `Open ${name}`]),
      ),
    },
    {
      IndexedArea: [
        { ...SHARE, Exclude: 'excluded.txt' },
        { FilePrefix: 'share/hr', Access: 'hr' },
        { FilePrefix: 'www', HttpPrefix: 'http://www.example.test/', Access: 'Everyone' },
      ],
      DocFormat: { MimeType: 'text/html', Extensions: 'php' },
    },
  );
});

test.each(NAMES)('%s is sent as that very file, under its true name', async (name) => {
  const { text, headers } = await getFile(`share/${name}`);
  expect(text).toBe(`Text of ${name}`);
  const [, encoded] = /filename\*=UTF-8''(.*)/.exec(headers['content-disposition']) ?? [];
  const plain = /filename="?([^"]*)/.exec(headers['content-disposition'])[1];
  expect(encoded ? decodeURIComponent(encoded) : plain).toBe(name);
});

test.each([
  ['bytes=2-4', 206, '234', 'bytes 2-4/10'],
  ['bytes=-3', 206, '789', 'bytes 7-9/10'],
  ['bytes=8-99', 206, '89', 'bytes 8-9/10'],
  ['bytes=0-1,5-6', 200, '0123456789', undefined],
  ['bytes=10-', 416, expect.stringContaining('invalid-range'), 'bytes */10'],
])('Range: %s gets %i', async (range, status, text, contentRange) => {
  const answer = await getFile('share/digits.txt', { range });
  expect(answer).toMatchObject({ status, text });
  expect(answer.headers['content-range']).toBe(contentRange);
});

test('the URL may be spelt with its letters unescaped', async () => {
  const url = `${site.fileUrl('share')}/./Отчёт "2026".txt`;
  expect((await site.get('/file', { url })).text).toBe('Text of Отчёт "2026".txt');
});

test('HEAD and conditional requests work', async () => {
  const query = new URLSearchParams({ url: site.fileUrl('share/digits.txt') });
  const { headers } = await send(`${site.url}/file?${query}`, { method: 'HEAD' });
  expect(headers['content-length']).toBe('10');
  expect((await getFile('share/digits.txt', { 'if-none-match': headers.etag })).status).toBe(304);
  expect((await getFile('share/digits.txt', { range: 'bytes=0-1', 'if-range': '"old"' })).status).toBe(200);
});

test.each(['page.html', 'data.xml'])('%s is only ever a download', async (name) => {
  expect((await getFile(`share/${name}`)).headers).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': expect.stringMatching(/^attachment/),
    'content-security-policy': expect.stringMatching(/^sandbox;/),
  });
});

test('a PDF opens in the browser', async () => {
  expect((await getFile('share/cut.pdf')).headers).toMatchObject({
    'content-type': 'application/pdf',
    'content-disposition': expect.stringMatching(/^inline/),
  });
});

test('only what is indexed and visible can be had', async () => {
  writeFiles(site.folder, { 'share/later.txt': 'Secret' });
  const share = site.fileUrl('share');
  const paths = [
    'excluded.txt',
    'later.txt',
    'hr/pay.txt',
    '../outside/pay.txt',
    '..%2Foutside%2Fpay.txt',
    '',
  ];
  for (const path of paths) expect((await site.get('/file', { url: `${share}/${path}` })).status).toBe(404);
  expect((await site.get('/file')).json().error.message).toBe('The parameter "url" is required.');
});

test('the source of a page that a web server runs is never sent', async () => {
  expect((await site.get('/search', { text: 'Welcome', copies: 'all' })).json().total).toBe(2);
  expect((await site.get('/file', { url: 'http://www.example.test/index.php' })).status).toBe(404);
  expect((await site.get('/file', { url: 'http://www.example.test/about.html' })).status).toBe(200);
});

test('a file or a folder that has since become a link, or anything else, is not followed', async () => {
  const at = (path) => join(site.folder, path);
  for (const name of 'abcd') rmSync(at(`share/${name}.txt`));
  symlinkSync(at('outside/pay.txt'), at('share/a.txt'));
  symlinkSync(at('share/hr/pay.txt'), at('share/b.txt'));
  mkdirSync(at('share/c.txt'));
  renameSync(at('share/folder'), at('moved'));
  symlinkSync(at('outside'), at('share/folder'));
  for (const name of ['a', 'b', 'c', 'd', 'folder/pay']) {
    expect((await getFile(`share/${name}.txt`)).json().error.code).toBe('file-gone');
  }
});

const zipOf = (members) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(members).map(([name, text]) => [name, Buffer.from(text)]))),
  );

test('an archive is sent only if each file in it could be sent by itself', async () => {
  const memo = { 'memo.txt': 'memo' };
  const sent = {
    'plain.zip': zipOf({ ...memo, 'plan.dwg': 'drawing', '.DS_Store': 'x', '__MACOSX/._memo.txt': 'x' }),
    'nested.zip': zipOf({ 'inner.zip': zipOf(memo) }),
  };
  const withheld = {
    'key.zip': zipOf({ ...memo, 'tls/server.key': 'x' }),
    'renamed-key.zip': zipOf({ ...memo, 'notes.txt': '-----BEGIN PRIVATE KEY-----' }),
    'settings.zip': zipOf({ ...memo, 'web.config': 'x' }),
    'dotted.zip': zipOf({ ...memo, '.ssh/mine': 'x' }),
    'excluded.zip': zipOf({ ...memo, 'hr/pay.txt': 'x' }),
    'deep.zip': zipOf({ ...memo, 'inner.zip': zipOf({ 'a.pem': 'x' }) }),
    'long.zip': zipOf({ a: 'x', b: 'x', c: 'x', d: 'x', ...memo, 'last.pem': 'x' }),
    'large.zip': Buffer.concat([zipOf(memo), Buffer.alloc(2 ** 21)]),
    'id_rsa.gz': gzipSync('x'),
  };
  const files = Object.entries({ ...sent, ...withheld }).map(([name, bytes]) => [`share/${name}`, bytes]);
  const IndexedArea = { ...SHARE, Exclude: 'pay.*' };
  const own = await serveIntranet(Object.fromEntries(files), {
    IndexedArea,
    Limits: { ArchiveMembers: 4, DocumentSize: '1 MB' },
  });
  const statusOf = async (name) => (await own.get('/file', { url: own.fileUrl(`share/${name}`) })).status;
  for (const name of Object.keys(sent)) expect(await statusOf(name), name).toBe(200);
  for (const name of Object.keys(withheld)) expect(await statusOf(name), name).toBe(403);
  const page = (await own.get('/', { text: 'server.key' })).text;
  expect([page.includes('document?url='), page.includes('file?url=')]).toEqual([true, false]);

  writeFiles(own.folder, { 'share/plain.zip': withheld['key.zip'] });
  expect(await statusOf('plain.zip')).toBe(403);
  await own.reload({ IndexedArea: { ...SHARE, Exclude: 'memo.*' } });
  expect(await statusOf('nested.zip')).toBe(403);
  await own.reload();
  await hide(own.config, join(own.folder, 'share/nested.zip/inner.zip/memo.txt'));
  expect(await statusOf('nested.zip')).toBe(404);
});

test('an archive or a message that has changed and kept its size is sent only once it is read again', async () => {
  const letter = (text) => `Date: Mon, 4 May 2026 13:00:00 +0000\nSubject: Memo\n\n${text}\n`;
  const files = (text) => ({ 'share/a.zip': zipOf({ 'memo.txt': text }), 'share/a.eml': letter(text) });
  const own = await serveIntranet(files('old'), { IndexedArea: SHARE });
  const statusOf = async (path) => (await own.get('/file', { url: own.fileUrl(path) })).status;
  const statuses = () => Promise.all(Object.keys(files('')).map(statusOf));
  expect(await statuses()).toEqual([200, 200]);

  writeFiles(own.folder, files('new'));
  const later = new Date(Date.now() + 5000);
  for (const path of Object.keys(files(''))) utimesSync(join(own.folder, path), later, later);
  expect(await statuses()).toEqual([403, 403]);
  await runIndex(own.config);
  expect(await statuses()).toEqual([200, 200]);
});
