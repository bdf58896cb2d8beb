import { describe, expect, test } from 'vitest';
import { MAX_PREFIX_TERMS } from '../../../src/engine/limits.js';
import { page, word } from '../contract/builders.js';
import { TestIndex } from '../contract/harness.js';
import { createEmbeddedStore } from '../embedded-store.js';

const IN_SEGMENT = 0.6 * MAX_PREFIX_TERMS;

/** Each segment stays under the limit by itself. */
async function twoSegments(secondStart) {
  const textFrom = (start) => Array.from({ length: IN_SEGMENT }, (_, n) => `part${start + n}x`).join(' ');
  const index = await TestIndex.forTest(createEmbeddedStore, [page('first', textFrom(0))]);
  await index.commit([page('second', textFrom(secondStart))]);
  return index;
}

describe.each([word('part', { match: 'prefix' }), word('x', { match: 'suffix' })])('a $match', (query) => {
  test('is refused for the words of all segments together', async () => {
    const index = await twoSegments(IN_SEGMENT);
    await expect(index.search(query)).rejects.toMatchObject({ code: 'prefix-too-broad' });
  });

  test('counts a word once, however many segments hold it', async () => {
    const index = await twoSegments(MAX_PREFIX_TERMS - IN_SEGMENT);
    expect(await index.found(query)).toEqual(['first', 'second']);
  });
});
