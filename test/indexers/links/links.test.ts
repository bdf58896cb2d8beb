import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LinkRow, LinkRowWriter, linkKey } from '../../../indexers/links/link-row.js';
import { writeFiles } from '../../support/folders.js';
import { makeShare, TestIndex } from '../../support/indexing.js';
import { page, redirect, startSite } from '../../support/site.js';

const anchored = async (index: TestIndex, word: string) =>
  (await index.results(`anchor:${word}`)).map(({ url }) => url.split('/').slice(-2).join('/'));

test('a row of links reads back as it was written', () => {
  const link = fc.tuple(fc.webUrl(), fc.string({ unit: 'binary', maxLength: 30 }));
  const pages = fc.uniqueArray(link, { selector: ([url]) => url, minLength: 1 });
  fc.assert(
    fc.property(pages, (links) => {
      const writer = new LinkRowWriter();
      for (const [url, text] of [...links, ...links]) writer.add(linkKey(url), text);
      const row = new LinkRow(writer.finish() ?? new Uint8Array());
      const read = Array.from({ length: row.count }, (_, position) => [
        row.keyAt(position),
        ...row.textsAt(position),
      ]);
      const written = links.map(([url, text]) =>
        text ? [linkKey(url), text.replace(/[\t\n]/g, ' ')] : [linkKey(url)],
      );
      expect(read).toEqual(written);
    }),
    { seed: 1 },
  );
});

test('URLs that differ only in a number have different keys', () => {
  const count = 200_000;
  const keys = new Set(Array.from({ length: count }, (_, n) => linkKey(`http://www.example.test/${n}.html`)));
  expect(keys.size).toBe(count);
});

test('a file is found by the text of links to it, for as long as they stand', async () => {
  const { index, share } = await makeShare({
    'a/index.html':
      '<p>start</p><a href="../b/план.txt#top">budget</a> <a href="../b/">canteen</a> <a href="x.html">near</a>',
    'b/index.html': '<p>menu</p><a href="x.html">far</a> <a href="index.html">myself</a>',
    'b/план.txt': 'figures',
    'a/x.html': '<p>one</p>',
    'b/x.html': '<p>two</p>',
  });
  await index.run();
  expect(await anchored(index, 'budget')).toEqual([`b/${encodeURI('план.txt')}`]);
  expect(await anchored(index, 'canteen')).toEqual(['b/index.html']);
  expect(await anchored(index, 'near')).toEqual(['a/x.html']);
  expect(await anchored(index, 'far')).toEqual(['b/x.html']);
  expect(await anchored(index, 'myself')).toEqual([]);

  writeFiles(share, { 'a/index.html': '<p>start</p><a href="later.txt">promise</a>' });
  await index.run();
  expect(await anchored(index, 'budget')).toEqual([]);
  writeFiles(share, { 'a/later.txt': 'kept' });
  await index.run();
  expect(await anchored(index, 'promise')).toEqual(['a/later.txt']);
});

test('link text follows a redirect, and never crosses from one area into another', async () => {
  const site = await startSite({
    '/hr/': '<p>people</p><a href="old">holidays</a> <a href="/it/vpn">layoffs</a>',
    '/hr/old': redirect('/hr/leave'),
    '/hr/leave': page('how to apply'),
    '/it/': page('machines'),
    '/it/vpn': page('how to connect'),
  });
  const IndexedArea = [{ HttpPrefix: site.url('/hr/') }, { HttpPrefix: site.url('/it/') }];
  const index = await TestIndex.create(site.origin, { IndexedArea });
  await index.run();
  expect(await anchored(index, 'holidays')).toEqual(['hr/leave']);
  expect(await index.find('connect')).toEqual(['/it/vpn']);
  expect(await anchored(index, 'layoffs')).toEqual([]);
});
