import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { pdf } from '../parsers/office/samples.js';
import { SHARE, serveIntranet } from './intranet.js';

const PDF = pdf([[{ text: 'A report', y: 700 }], '1 0 0 rg 0 0 2000 2000 re f']);

let site;
const pictureOf = (path, page = 1, headers = {}) =>
  site.get('/picture', { url: site.fileUrl(path), page }, headers);
const refusalOf = async (path, page = 1) => (await pictureOf(path, page)).json().error.code;

beforeAll(async () => {
  const names = ['share/open', 'share/closed-later', 'share/gone', 'share/damaged', 'hr/pay'];
  site = await serveIntranet(
    { ...Object.fromEntries(names.map((name) => [`${name}.pdf`, PDF])), 'share/note.txt': 'A note' },
    { IndexedArea: [SHARE, { Name: 'hr', FilePrefix: 'hr', Access: 'hr' }] },
  );
  chmodSync(site.folder, 0o755);
});

test('draws a page as a PNG file, and not again while the file stays the same', async () => {
  const { status, headers, bytes } = await pictureOf('share/open.pdf');
  expect([status, headers['content-type'], bytes.toString('latin1', 1, 4)]).toEqual([
    200,
    'image/png',
    'PNG',
  ]);
  expect((await pictureOf('share/open.pdf', 1, { 'if-none-match': headers.etag })).status).toBe(304);
});

test('draws the page that is asked for, in its colours', async () => {
  const { bytes } = await pictureOf('share/open.pdf', 2);
  const rows = inflateSync(bytes.subarray(bytes.indexOf('IDAT') + 'IDAT'.length));
  expect([...rows.subarray(1, 4)]).toEqual([255, 0, 0]);
});

test('draws nothing of a closed file, also if it was closed after the run', async () => {
  chmodSync(join(site.folder, 'share/closed-later.pdf'), 0o600);
  expect(await refusalOf('hr/pay.pdf')).toBe('no-such-document');
  expect(await refusalOf('share/closed-later.pdf')).toBe('no-such-document');
});

test('says why there is no picture', async () => {
  rmSync(join(site.folder, 'share/gone.pdf'));
  writeFileSync(join(site.folder, 'share/damaged.pdf'), '%PDF-1.4 cut short');
  expect(await refusalOf('share/gone.pdf')).toBe('file-gone');
  expect(await refusalOf('share/damaged.pdf')).toBe('no-picture');
  expect(await refusalOf('share/note.txt')).toBe('no-picture');
  expect(await refusalOf('share/open.pdf', 999)).toBe('no-picture');
  expect(await refusalOf('share/open.pdf', 0)).toBe('invalid-parameter');
});
