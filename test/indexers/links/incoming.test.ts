import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LINK_LIMITS, publishLinks } from '../../../indexers/links/incoming.js';
import { LinkRowWriter, linkKey } from '../../../indexers/links/link-row.js';
import { dryEngine } from '../../../indexers/run/dry-run.js';
import { PendingCommit } from '../../../indexers/run/pending-commit.js';
import { tablesOf } from '../../../src/catalog/tables.js';
import { verifyCatalog } from '../../../src/catalog/verification.js';
import { WritableCatalog } from '../../../src/catalog/writable-catalog.js';
import { tempFolder } from '../../support/folders.js';

const SITE = 'http://site.test/';
const PATHS = ['a', 'b', 'c', 'd/', 'd/index.html', 'd/index.htm', 'e/', 'e/index.html'];
const AS_LARGE = { smallArea: 0, keysInMemory: 3, changedShare: Number.POSITIVE_INFINITY };

/** A catalog whose pages are set by hand, and an engine that only keeps the links that it is given. */
function openSite(limits = LINK_LIMITS) {
  const catalog = WritableCatalog.open(tempFolder());
  catalog.exec('PRAGMA synchronous = OFF');
  const tables = tablesOf(catalog);
  const { id: area } = tables.areas.getOrAdd(SITE);
  const published = new Map();
  const given: string[] = [];
  const updateIncomingLinks = async (_prefix, links) => {
    for (const { url, count, texts } of links) {
      const path = url.slice(SITE.length);
      given.push(path);
      if (count > 0) published.set(path, { count, texts: texts.toSorted() });
      else published.delete(path);
    }
  };
  const replaceIncomingLinks = (prefix, links) => {
    published.clear();
    return updateIncomingLinks(prefix, links);
  };
  const engine = { ...dryEngine(catalog), updateIncomingLinks, replaceIncomingLinks };
  const pending = new PendingCommit(tables, engine);
  const stores = { catalog, tables, engine };
  return {
    catalog,
    given,
    async put({ path, state = 'indexed', target = '', links = [] as string[][], isPublic = true }) {
      const previous = tables.urls.get(SITE + path) ?? tables.urls.draft(SITE + path, area);
      const writer = new LinkRowWriter();
      for (const [to, text] of links) writer.add(linkKey(SITE + to), text);
      const outgoing = writer.finish();
      const searchable = state === 'indexed' ? 1 : 0;
      const columns = {
        state: state as 'indexed',
        target: searchable ? null : SITE + target,
        acl: isPublic ? '' : 'closed',
        linksHash: outgoing ? crc32(outgoing) : null,
      };
      if (state === 'gone') pending.forget(previous);
      else pending.save(previous, { ...previous, ...columns, searchable }, outgoing);
      await pending.commit();
      if (!searchable) published.delete(path);
    },
    async publish() {
      given.length = 0;
      await publishLinks(stores, tables.areas.all()[0], ({ acl }) => acl === '', limits);
      return Object.fromEntries(published);
    },
  };
}

test('sums that are kept and changed page by page equal those made anew', async () => {
  const path = fc.constantFrom(...PATHS);
  const page = fc.record({
    path,
    state: fc.constantFrom('indexed', 'indexed', 'indexed', 'redirect', 'duplicate', 'gone'),
    target: path,
    links: fc.array(fc.tuple(path, fc.constantFrom('', 'one', 'two', 'three')), { maxLength: 6 }),
    isPublic: fc.constantFrom(true, true, true, false),
  });
  const runs = fc.array(fc.array(page, { minLength: 1, maxLength: 5 }), { minLength: 8, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(runs, async (changes) => {
      const [large, small] = [openSite(AS_LARGE), openSite()];
      for (const pages of changes) {
        for (const page of pages) await Promise.all([large.put(page), small.put(page)]);
        verifyCatalog(large.catalog);
        expect(await large.publish()).toEqual(await small.publish());
      }
      for (const { catalog } of [large, small]) catalog.close();
    }),
    { seed: 1, numRuns: 15 },
  );
});

test('in a large area, a changed page touches only the documents whose links it changed', async () => {
  const site = openSite(AS_LARGE);
  const home = ['home', 'start'];
  for (const path of ['home', 'a', 'b', 'c']) await site.put({ path, links: [home, ['b', 'old']] });
  await site.publish();
  await site.put({ path: 'a', links: [home, ['c', 'new']] });
  expect(await site.publish()).toMatchObject({
    b: { count: 2, texts: ['old', 'old'] },
    c: { count: 1, texts: ['new'] },
  });
  expect(site.given).toEqual(['a', 'b', 'c']);
  site.catalog.close();
});

test.each([LINK_LIMITS, AS_LARGE])(
  'every page that links counts, and each text up to three times',
  async (limits) => {
    const site = openSite(limits);
    const texts = ['menu', 'menu', 'menu', 'menu', 'other', 'menu', 'other'];
    await site.put({ path: 'target' });
    for (const [number, text] of texts.entries())
      await site.put({ path: `${number}`, links: [['target', text]] });
    expect(await site.publish()).toEqual({
      target: { count: 7, texts: ['menu', 'menu', 'menu', 'other', 'other'] },
    });
    site.catalog.close();
  },
);

test('no text outlives its last link, however many texts a document has', async () => {
  const site = openSite(AS_LARGE);
  const paths = Array.from({ length: 40 }, (_, number) => `${number}`);
  await site.put({ path: 'target' });
  for (const path of paths) await site.put({ path, links: [['target', `text ${Number(path) % 20}`]] });
  await site.publish();
  for (const path of paths) await site.put({ path, links: [['target', 'same']] });
  const { target } = await site.publish();
  expect(target.count).toBe(paths.length);
  expect(new Set(target.texts)).toEqual(new Set(['same']));
  site.catalog.close();
});
