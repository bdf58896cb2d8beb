// Each input is past a default of docs/limits.md. Queries and requests are in costly-queries.test.ts.
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { constants, deflateRawSync, gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { docx, zip } from '../parsers/office/samples.js';
import { writeFiles } from '../support/folders.js';
import { makeCrawl, makeShare, type TestIndex } from '../support/indexing.js';
import { type Handler, page, type Route, redirect } from '../support/site.js';
import { costOf } from './support/cost.js';

const MEGABYTE = 1 << 20;
const GIGABYTE = 1 << 30;
/** For the whole run, with all its processes. */
const CAP = { cpuSeconds: 15, megabytes: 1200 };

const repeated = (count: number, make: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => make(n));
const gzipBomb = () => Buffer.concat(Array(2048).fill(gzipSync(Buffer.alloc(MEGABYTE, ' '))));

/** The text of this document unpacks to 3 GB, and says that it is a few megabytes. */
function docxBomb(): Buffer {
  const piece = deflateRawSync(Buffer.alloc(MEGABYTE, ' '), { finishFlush: constants.Z_FULL_FLUSH });
  const packed = Buffer.concat([...Array(3072).fill(piece), deflateRawSync('')]);
  const archive = Buffer.from(
    zipSync({ '[Content_Types].xml': Buffer.from('<Types/>'), 'word/document.xml': packed }, { level: 0 }),
  );
  const DEFLATED = 8;
  archive.writeUInt16LE(DEFLATED, archive.lastIndexOf('PK\x03\x04') + 8);
  archive.writeUInt16LE(DEFLATED, archive.lastIndexOf('PK\x01\x02') + 10);
  return archive;
}

function nestedZip(depth: number): Buffer {
  return zip(depth === 0 ? { 'core.txt': 'core' } : { 'inner.zip': nestedZip(depth - 1) });
}

const endlessPage: Handler = (_, response) => {
  const chunk = '<p>more'.repeat(100_000);
  response.writeHead(200, { 'content-type': 'text/html' }).on('drain', () => response.write(chunk));
  response.write(chunk);
};

/** Indexes under the cap, and gives all that the run and `explain` say. */
async function refusalOf(index: TestIndex, path: string): Promise<string> {
  const { stdout, stderr, cpuSeconds, megabytes } = await costOf(['index'], index.folder);
  console.log(`${path.slice(0, 30)}: ${cpuSeconds.toFixed(1)} s, ${Math.round(megabytes)} MB`);
  expect(cpuSeconds).toBeLessThan(CAP.cpuSeconds);
  expect(megabytes).toBeLessThan(CAP.megabytes);
  expect(await index.find('neighbour')).toHaveLength(1);
  return stdout + stderr + JSON.stringify(index.explain(path));
}

describe('a file past a limit is refused quickly and by name, and its neighbour is indexed', () => {
  test('20 GB', async () => {
    const { index, share } = await makeShare({ 'huge.txt': 'start', 'a.txt': 'neighbour' });
    truncateSync(join(share, 'huge.txt'), 20 * GIGABYTE);
    expect(await refusalOf(index, 'huge.txt')).toContain('DocumentSize');
  });

  test.each<[string, () => string | Buffer, string]>([
    ['long.txt', () => 'A line of a very long log.\n'.repeat(3_000_000), 'TextLength'],
    ['bomb.docx', docxBomb, 'UnpackedSize'],
    ['bomb.html.gz', gzipBomb, 'Size'],
    ['nested.zip', () => nestedZip(50), 'ArchiveDepth'],
    [
      'many.zip',
      () => zip(Object.fromEntries(repeated(30_000, (n) => `${n}.txt`).map((name) => [name, 'x']))),
      'ArchiveMembers',
    ],
    ['deep.xml', () => `${'<a>'.repeat(1_000_000)}text`, 'nested'],
    ['deep.docx', () => docx('<w:sdt>'.repeat(1_000_000)), 'nested'],
    ['headers.eml', () => `From: a@example.test\n${'X-Filler: text\n'.repeat(1_000_000)}\nbody`, 'header'],
    [
      'parts.eml',
      () =>
        `From: a@example.test\nContent-Type: multipart/mixed; boundary=b\n\n${'--b\n\ntext\n'.repeat(200_000)}--b--`,
      'parts',
    ],
  ])('%s', async (name, make, cause) => {
    const { index } = await makeShare({ [name]: make(), 'a.txt': 'neighbour' });
    expect((await refusalOf(index, name)).replaceAll(name, '')).toContain(cause);
  });

  test.each([
    ['ParseMemory', 'for (const kept = []; ; ) kept.push(Buffer.alloc(1e6, 1));', {}],
    // At its default of a minute, the wait itself would pass the cap.
    ['ParseTime', 'for (;;);', { ParseTime: 5 }],
  ])('a parser that runs past %s', async (limit, body, Limits) => {
    const { index, folder } = await makeShare({ 'a.own': 'x', 'a.txt': 'neighbour' });
    writeFiles(folder, { 'parser.mjs': `export default () => { ${body} };` });
    const DocFormat = { MimeType: 'application/x-own', Extensions: 'own', Module: './parser.mjs' };
    await index.configure({ IndexedArea: { FilePrefix: 'share' }, DocFormat, Limits });
    expect(await refusalOf(index, 'a.own')).toContain(limit);
  });

  test('HTML nested 100,000 deep in an area with selectors', async () => {
    const files = { 'deep.html': `${'<div>'.repeat(100_000)}text`, 'a.txt': 'neighbour' };
    const { index } = await makeShare(files, { Remove: '.menu' });
    expect(await refusalOf(index, 'deep.html')).toContain('1000 levels');
  });
});

describe('an address or an answer past a limit is refused quickly and by name, and the crawl goes on', () => {
  const hops = repeated(30, (n) => `/hop${'s'.repeat(n)}`).map((path) => [path, redirect(`${path}s`)]);
  const manyLinks = () => repeated(500_000, (n) => `<a href="/closed/${n}">x</a>`).join('');

  test.each<[string, string, () => Record<string, Route>]>([
    ['UrlLength', `/${'long'.repeat(1000)}`, () => ({})],
    ['PathDepth', `/${repeated(40, (n) => `s${n}`).join('/')}`, () => ({})],
    ['QueryParameters', `/list?${repeated(40, (n) => `p${n}=1`).join('&')}`, () => ({})],
    ['SegmentRepeats', '/a/b/a/b/a/b/a/b/a/b', () => ({})],
    ['10 redirects in a row', '/hop', () => Object.fromEntries(hops)],
    ['RetryAfter', '/busy', () => ({ '/busy': { status: 429, headers: { 'retry-after': '86400' } } })],
    [
      'DocumentSize',
      '/bomb',
      () => ({ '/bomb': { headers: { 'content-encoding': 'gzip' }, body: gzipBomb() } }),
    ],
    ['DocumentSize', '/endless', () => ({ '/endless': endlessPage })],
    ['LinksPerPage', '/links', () => ({ '/links': manyLinks() })],
  ])('%s', async (limit, path, routes) => {
    const { index } = await makeCrawl({ '/': page('neighbour', path), ...routes() }, { Exclude: 'closed/' });
    expect(await refusalOf(index, path)).toContain(limit);
  });

  test('a robots.txt and a sitemap that unpack to 2 GB', async () => {
    const bomb = { headers: { 'content-encoding': 'gzip' }, body: gzipBomb() };
    const { index } = await makeCrawl({ '/': page('neighbour'), '/robots.txt': bomb, '/sitemap.xml': bomb });
    expect(await refusalOf(index, '/')).toContain('"state":"indexed"');
  });
});
