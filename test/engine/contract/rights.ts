import { describe, expect, test } from 'vitest';
import { NOTHING_WITHDRAWN, type Principal } from '../../../src/engine/principal.js';
import { page, SITE, urlOf, WHOLE_SITE, word } from './builders.js';
import { type CreateStore, TestIndex } from './harness.js';

const train = word('train');
const LONG_ACL = 'hr '.repeat(20_000);

function admitting(acls: string[], withdrawn = NOTHING_WITHDRAWN): Principal {
  return { areas: WHOLE_SITE, admits: (acl) => acls.includes(acl), withdrawn };
}

/** Every way to read must give just these documents. */
async function expectVisible(index: TestIndex, principal: Principal, names: string[], others: string[]) {
  const { total, facets, hits } = await index.search(train, { principal, withFacets: true });
  expect(hits.map((hit) => hit.document.url).sort()).toEqual(names.map(urlOf));
  expect([total, facets.mime?.[0].count ?? 0]).toEqual([names.length, names.length]);
  expect((await index.listTitles(100, principal)).map(({ url }) => url).sort()).toEqual(names.map(urlOf));
  await index.use(async (searcher) => {
    expect(await searcher.countDocuments([train])).toEqual([names.length]);
    const ids = Uint32Array.from([...names, ...others], (name) => page(name, '').id);
    expect((await searcher.matchingIds(ids)).toSorted()).toEqual(ids.slice(0, names.length).sort());
    for (const name of names) expect(await searcher.fetchDocument(urlOf(name))).toBeDefined();
    for (const name of others) expect(await searcher.fetchDocument(urlOf(name))).toBeUndefined();
  }, principal);
}

export function describeRights(createStore: CreateStore): void {
  const indexOf = (acls: Record<string, string>) =>
    TestIndex.forTest(
      createStore,
      Object.entries(acls).map(([name, acl]) => page(name, `train ${name}`, { acl })),
    );

  describe('rights', () => {
    test('a principal reads only the documents whose ACLs admit it', async () => {
      const index = await indexOf({ a: '', b: 'staff', c: LONG_ACL });
      await expectVisible(index, admitting(['', 'staff']), ['a', 'b'], ['c']);
      await expectVisible(index, admitting([LONG_ACL]), ['c'], ['a', 'b']);
      await expectVisible(index, admitting([]), [], ['a', 'b', 'c']);
    });

    test('an ACL changes with no new text, and the last update wins', async () => {
      const index = await indexOf({ a: 'staff', b: 'staff' });
      await index.link({ a: ['timetable'] });
      const staff = admitting(['staff']);
      await expectVisible(index, staff, ['a', 'b'], []);
      const updates = [
        ['a', 'it'],
        ['a', 'hr'],
        ['c', 'hr'],
        ['unknown', 'hr'],
      ];
      const batches = [await index.flush([page('c', 'train', { acl: 'staff' })])];
      const aclUpdates = updates.map(([name, acl]) => ({ url: urlOf(name), acl }));
      await index.writer.commit({ batches, removedUrls: [], aclUpdates }, () => {});
      await expectVisible(index, staff, ['b'], ['a', 'c']);
      await expectVisible(index, admitting(['hr']), ['a', 'c'], ['b']);
      expect(await index.found(word('timetable', { zone: 'anchor' }))).toEqual(['a']);
    });

    test('what is withdrawn, by a prefix or by a test of its URL, is read by no one', async () => {
      const index = await indexOf({ 'a.bak': '', b: '', hr: '', 'hr-news': '', 'hr/pay': '' });
      const withdrawn = { prefixes: [`${SITE}hr`], excludes: (url) => url.endsWith('.bak') };
      await expectVisible(index, admitting([''], withdrawn), ['b', 'hr-news'], ['a.bak', 'hr', 'hr/pay']);
    });
  });
}
