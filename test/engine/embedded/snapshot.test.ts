import { expect, test } from 'vitest';
import { seededRandom } from '../../../bench/support/random.js';
import { page, word } from '../contract/builders.js';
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
