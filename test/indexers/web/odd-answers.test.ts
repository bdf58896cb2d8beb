import { once } from 'node:events';
import { createServer } from 'node:net';
import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { httpOptionsSchema } from '../../../config/schema/http-options.js';
import { fileNameOf } from '../../../indexers/web/http/file-name.js';
import { Network } from '../../../indexers/web/http/network.js';
import { makeCrawl } from '../../support/indexing.js';
import { page, redirect } from '../../support/site.js';

const latin1 = (bytes) => Buffer.from(bytes).toString('latin1');

/** A server that answers each request with these pieces, and keeps the socket unless it `closes`. */
async function answering(pieces, closes = false) {
  let sockets = 0;
  const server = createServer({ noDelay: true }, (socket) => {
    sockets++;
    socket.on('error', () => {});
    socket.on('data', async () => {
      for (const piece of [pieces].flat()) await new Promise((done) => socket.write(piece, 'latin1', done));
      if (closes) socket.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const network = new Network([], { retryAfter: 300 });
  onTestFinished(() => {
    network.close();
    server.close();
  });
  const client = network.client(origin, httpOptionsSchema.parse({ Retries: 0 }));
  const get = () =>
    client.request({ url: `${origin}/`, bodyLimit: () => ({ bytes: 1000, setting: 'limit' }) });
  return { get, sockets: () => sockets };
}

const OK = 'HTTP/1.1 200 OK\r\n';
const LENGTH = 'Content-Length: 4\r\n';
const encoded = (name, body) =>
  `${OK}Content-Encoding: ${name}\r\nContent-Length: ${body.length}\r\n\r\n${latin1(body)}`;

describe('what a browser reads is read', () => {
  test.each([
    ['a folded header', `${OK}X-Note: a\r\n\tb\r\n${LENGTH}\r\ntext`],
    ['bare line feeds', 'HTTP/1.1 200 OK\nContent-Length: 4\n\ntext'],
    ['a space before a colon', `${OK}Content-Length : 4\r\n\r\ntext`],
    ['Content-Length twice', `${OK}${LENGTH}${LENGTH}\r\ntext`],
    ['an unasked 100 Continue', `HTTP/1.1 100 Continue\r\n\r\n${OK}${LENGTH}\r\ntext`],
    ['a line that is no header', `${OK}PHP Warning in line 5\r\nX Y: 1\r\n${LENGTH}\r\ntext`],
    ['a control character in a value', `${OK}X-Note: a\x01b\r\n${LENGTH}\r\ntext`],
    ['stray bytes before the status', `\xef\xbb\xbfhttp/1.1  200\r\n${LENGTH}\r\ntext`],
    [
      'chunks with a length',
      `${OK}Content-Length: 9\r\nTransfer-Encoding: chunked\r\n\r\n4\r\ntext\r\n0\r\n\r\n`,
    ],
    ['odd chunks', `${OK}Transfer-Encoding: chunked\r\n\r\n2  \nte\n2;a=b\nxt\n0\nX: 1\n\n`],
    ['more than the stated length', `${OK}${LENGTH}\r\ntext and more`],
    ['gzip and a line feed', encoded('gzip', Buffer.concat([gzipSync('text'), Buffer.from('\n\n')]))],
    ['gzip with no trailer', encoded('gzip', gzipSync('text').subarray(0, -8))],
    ['deflate with no trailer', encoded('deflate', deflateSync('text').subarray(0, -4))],
  ])('%s', async (_, answer) => {
    const { get } = await answering(answer);
    for (let time = 0; time < 3; time++) expect(String((await get()).body)).toBe('text');
  });

  test('a length that is no number leaves the end to the socket', async () => {
    const { get } = await answering(`${OK}Content-Length: four\r\n\r\ntext`, true);
    expect(String((await get()).body)).toBe('text');
  });

  test('in whatever pieces it comes, and over one socket', async () => {
    const answer = 'HTTP/1.1 200 OK\nX-Note : a\n b\nTransfer-Encoding: chunked\n\n2\r\nte\r\n2\nxt\n0\n\n';
    const cuts = fc.uniqueArray(fc.integer({ min: 1, max: answer.length - 1 }), { maxLength: 8 });
    const isRead = fc.asyncProperty(cuts, async (offsets) => {
      const starts = [0, ...offsets.sort((a, b) => a - b)];
      const { get, sockets } = await answering(starts.map((start, n) => answer.slice(start, starts[n + 1])));
      await get();
      expect(await get()).toMatchObject({ headers: { 'x-note': ['a b'] }, body: Buffer.from('text') });
      expect(sockets()).toBe(2);
    });
    await fc.assert(isRead, { seed: 1, numRuns: 20 });
  });

  test.each([
    ['a short body', 'HTTP/1.1 200 OK\nContent-Length: 9\n\ntext', 'cut-short'],
    ['no last chunk', 'HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n4\ntext\n', 'cut-short'],
    ['a damaged chunk', `${OK}Transfer-Encoding: chunked\r\n\r\n2\r\ntext\r\n0\r\n\r\n`, 'bad-answer'],
    ['two lengths', `${OK}${LENGTH}Content-Length: 2\r\n\r\ntext`, 'bad-answer'],
    ['cut gzip', encoded('gzip', gzipSync('some longer text').subarray(0, -12)), 'bad-answer'],
    ['too much', `HTTP/1.1 200 OK\n\n${'x'.repeat(2000)}`, 'too-large'],
  ])('but %s is a failure', async (_, answer, kind) => {
    await expect((await answering(answer, true)).get()).rejects.toMatchObject({ kind });
  });
});

describe('the name of a download', () => {
  const windows = iconv.encode('Отчёт Р.txt', 'windows-1251');
  test.each([
    [`filename="${latin1(windows)}"`, 'Отчёт Р.txt'],
    [`filename=${latin1('Отчёт Р.txt')}; size=5`, 'Отчёт Р.txt'],
    [`filename="=?windows-1251?B?${windows.toString('base64')}?="`, 'Отчёт Р.txt'],
    ['filename="=?UTF-8?Q?=D0=AF_1?= =?UTF-8?Q?.txt?="', 'Я 1.txt'],
    ["filename=a.txt; filename*=windows-1251''%DF.txt", 'Я.txt'],
    ["filename*=UTF-8'ru'%D0%AF.txt", 'Я.txt'],
    ['filename="The \\"best\\" plan.txt"', 'The "best" plan.txt'],
    ['filename="r\xe9sum\xe9 100%.txt"', 'résumé 100%.txt'],
    ['filename="C:\\files\\plan.txt"', 'plan.txt'],
    ['filename=""', undefined],
  ])('%s', (written, name) => {
    expect(fileNameOf({ status: 200, headers: { 'content-disposition': `attachment; ${written}` } })).toBe(
      name,
    );
  });

  test('decides how it is read, where its type tells nothing', async () => {
    const download = (name) => ({
      headers: {
        'content-type': 'application/x-msdownload',
        'content-disposition': `inline; filename=${name}`,
      },
      body: 'quarterly figures',
    });
    const { index } = await makeCrawl({
      '/': page('front', '/1', '/2'),
      '/1': download('a.txt'),
      '/2': download('a.exe'),
    });
    await index.run();
    expect(await index.find('quarterly')).toEqual(['/1']);
  });
});

describe('cookies', () => {
  const hasPass = ({ headers }) => headers.cookie?.includes('pass=1');
  const withCookie = (location, cookie) => ({ status: 302, headers: { location, 'set-cookie': cookie } });

  test.each([
    ['the page', () => withCookie('/check', 'pass=1; Path=/'), () => redirect('/My%20App/', 302)],
    [
      'the page, for its path',
      () => withCookie('/check', 'pass=1; Path=/My%20App'),
      () => redirect('/My%20App/', 302),
    ],
    [
      'the check',
      () => redirect('/check?to=%2FMy%20App%2F', 302),
      () => withCookie('/My%20App/', 'pass=1; Path=/'),
    ],
  ])('a page that comes back from a check is indexed, if the cookie is set by %s', async (_, away, back) => {
    const { site, index } = await makeCrawl({
      '/My%20App/': (request) => (hasPass(request) ? page('welcome', 'next') : away()),
      '/My%20App/next': (request) => (hasPass(request) ? page('onward') : away()),
      '/check': back,
    });
    await index.configure({ IndexedArea: { HttpPrefix: site.url('/My%20App/') } });
    expect(await index.run()).toMatchObject({ complete: true, added: 2 });
  });

  test('a check that robots.txt closes is not requested', async () => {
    const { site, index } = await makeCrawl({
      '/robots.txt': 'User-agent: *\nDisallow: /check',
      '/': withCookie('/check', 'pass=1'),
    });
    await index.run();
    expect(site.requested()).toEqual(['/']);
  });
});

test('a Refresh header is followed, with or without a body', async () => {
  const { index } = await makeCrawl({
    '/': { headers: { refresh: '0; url=/a' } },
    '/a': { headers: { refresh: "1;URL='/b'" }, body: page('One moment') },
    '/b': page('arrived'),
  });
  expect(await index.run()).toMatchObject({ complete: true });
  expect(index.urls()).toEqual(['/b']);
});
