import { expect, test } from 'vitest';
import { seededRandom } from '../../../bench/support/random.js';
import { filter, page, word } from '../contract/builders.js';
import { TestIndex } from '../contract/harness.js';
import { createEmbeddedStore } from '../embedded-store.js';

const DOCUMENTS = 3000;
const COMMITS = 3;

test.each([
  { texts: 40, idStep: 1 },
  { texts: 2500, idStep: 7 },
  { texts: 1_000_000, idStep: 100_003 },
])('ids and copies are found among $texts texts, with ids $idStep apart', async ({ texts, idStep }) => {
  const random = seededRandom(texts);
  const index = await TestIndex.forTest(createEmbeddedStore);
  const live = new Map();
  for (let commit = 0; commit < COMMITS; commit++) {
    const numbers = Array.from({ length: DOCUMENTS }, (_, number) => number).filter(() => random() < 0.6);
    const removed = numbers.filter((number) => live.has(number) && random() < 0.3);
    for (const number of removed) live.delete(number);
    const added = numbers.filter((number) => !removed.includes(number));
    for (const number of added) live.set(number, `common text${Math.floor(random() * texts)}`);
    await index.commit(
      added.map((number) => page(`${number}`, live.get(number), { id: 1 + number * idStep })),
      removed.map(String),
    );
  }

  const { total } = await index.search(word('common'), { foldsCopies: true, limit: 0 });
  expect(total).toBe(new Set(live.values()).size);
  const everyId = Uint32Array.from({ length: DOCUMENTS }, (_, number) => 1 + number * idStep);
  const liveIds = everyId.filter((_, number) => live.has(number));
  expect(await index.use((searcher) => searcher.matchingIds(everyId))).toEqual(liveIds);
});

test.each([1, 2, 3])(
  'facets and filters agree with a count by hand, among many authors (seed %i)',
  async (seed) => {
    const random = seededRandom(seed);
    const below = (count) => Math.floor(random() * count);
    const index = await TestIndex.forTest(createEmbeddedStore);
    const documents = Array.from({ length: 900 }, (_, number) => {
      const attributes = { owner: [`Person${below(200)}`, `Person${below(5)}`] };
      return page(`${number}`, `common text${below(600)}`, { attributes });
    });
    for (let start = 0; start < documents.length; start += 300)
      await index.commit(documents.slice(start, start + 300));

    const textsByOwner = new Map();
    for (const { text, attributes } of documents) {
      for (const owner of attributes.owner)
        textsByOwner.set(owner, new Set(textsByOwner.get(owner)).add(text));
    }
    const counted = Array.from(textsByOwner, ([value, texts]) => ({ value, count: texts.size }));
    counted.sort((first, second) => second.count - first.count || (first.value < second.value ? -1 : 1));
    // The second search meets the values that the first has numbered.
    for (const facetValues of [20, 1000]) {
      const { facets } = await index.search(word('common'), {
        foldsCopies: true,
        withFacets: true,
        facetValues,
      });
      expect(facets['attribute:owner']).toEqual(counted.slice(0, facetValues));
    }
    for (const isPrefix of [false, true]) {
      const accepts = (owner) => (isPrefix ? owner.startsWith('Person1') : owner === 'Person1');
      const { total } = await index.search(filter('attribute:owner', 'PERSON1', isPrefix));
      expect(total).toBe(documents.filter(({ attributes }) => attributes.owner.some(accepts)).length);
    }
  },
);
