import { expect, onTestFinished, test } from 'vitest';
import { KEYWORD_FIELDS, type KeywordField } from '../../../src/engine/fields.js';
import { EVERYTHING, filter, page } from '../contract/builders.js';
import { TestIndex } from '../contract/harness.js';
import { createEmbeddedStore } from '../embedded-store.js';

/** All that a new field takes, besides its line in the registry. */
const BULK: KeywordField = {
  name: 'bulk',
  isFacet: true,
  valuesOf: ({ size }) => [size > 10 ? 'large' : 'small'],
};

test('a field that is declared once is stored, merged, filtered and counted, beside older segments', async () => {
  const index = await TestIndex.forTest(createEmbeddedStore, [page('old', 'a text from before')]);
  KEYWORD_FIELDS.push(BULK);
  onTestFinished(() => void KEYWORD_FIELDS.pop());
  await index.commit([page('long', 'a rather long text')]);
  for (const name of 'abcdefg') await index.commit([page(name, name)]);
  await index.writer.finish();

  expect(await index.found(filter('bulk', 'large'))).toEqual(['long']);
  const { total, facets } = await index.search(EVERYTHING, { withFacets: true });
  expect(total).toBe(9);
  expect(facets.bulk).toEqual([
    { value: 'small', count: 7 },
    { value: 'large', count: 1 },
  ]);
});
