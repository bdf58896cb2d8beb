import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededRandom } from '../../bench/support/random.js';
import { Pacer } from '../../src/core/pacer.js';
import { passagesOf } from '../../src/semantic/passages.js';
import { encodePassages, quantize } from '../../src/semantic/vectors/passage-vectors.js';
import { Signs } from '../../src/semantic/vectors/signs.js';
import { VectorIndex } from '../../src/semantic/vectors/vector-index.js';

test('passages cover the words of a text in order, each of a bounded length', () => {
  const piece = fc.constantFrom('word ', 'слово ', 'sentence. ', 'block\n', 'x'.repeat(700), '𝒜𝒜𝒜');
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 400, size: 'max' }), (pieces) => {
      const text = pieces.join('');
      const passages = passagesOf({ text, headings: [] }).map((span) => text.slice(...span));
      expect(passages.join('')).toBe(text);
      expect(passages.every((passage) => passage.length <= 500 && passage.isWellFormed())).toBe(true);
    }),
    { seed: 1 },
  );
});

test('a heading begins a passage, and a table of figures gives none', () => {
  const section = `${'Some words. '.repeat(20)}\n`;
  const text = `${section}Heading\n${section}`;
  expect(passagesOf({ text, headings: [[section.length, section.length + 7]] })).toEqual([
    [0, section.length],
    [section.length, text.length],
  ]);
  expect(passagesOf({ text: '12,5\t340\t7 kg\n'.repeat(100), headings: [] })).toEqual([]);
});

test('signs are counted and taken in order as they would be one by one', async () => {
  const sizes = fc.record({
    dimensions: fc.constantFrom(4, 40, 96),
    count: fc.integer({ min: 0, max: 9000 }),
  });
  await fc.assert(
    fc.asyncProperty(sizes, fc.integer({ min: 1, max: 3000 }), async ({ dimensions, count }, wanted) => {
      const random = seededRandom(wanted);
      const query = Float32Array.from({ length: dimensions }, () => random() - 0.5);
      const signs = new Signs();
      const expected = Array.from({ length: count }, (_, slot) => {
        const share = random();
        const vector = query.map((value) => (random() < share ? value : -value));
        signs.add(vector);
        return [vector.filter((value, at) => value === query[at]).length, slot];
      });
      const agreements = await signs.compare(query, new Pacer());
      const taken: number[][] = [];
      for (let runs = agreements.take(wanted, 2); runs.length > 0; runs = agreements.take(wanted, 2)) {
        taken.push(...runs.flatMap(({ agreement, slots }) => slots.map((slot) => [agreement, slot])));
      }
      const inOrder = expected
        .filter(([agreement]) => agreement >= 2)
        .sort(([first], [second]) => second - first);
      expect(taken.join(' ')).toBe(inOrder.join(' '));
    }),
    { seed: 1, numRuns: 8 },
  );
});

test.each([1, 100, 1000])(
  'the nearest ten are those of an exact scan, for a caller who sees one document in %i',
  async (oneIn) => {
    const DIMENSIONS = 200;
    const random = seededRandom(7);
    const noise = () => Float32Array.from({ length: DIMENSIONS }, () => random() - 0.5);
    const topics = Array.from({ length: 5 }, noise);
    function nearTopic(topic: number) {
      const vector = noise().map((value, index) => value + topics[topic % topics.length][index]);
      const length = Math.hypot(...vector);
      return vector.map((value) => value / length);
    }
    const index = new VectorIndex(DIMENSIONS);
    const vectors = new Map<number, Float32Array>();
    // Some documents are written twice, and the first version must be gone.
    for (let sequence = 1; sequence <= 13_000; sequence++) {
      const id = 1 + (sequence % 12_000);
      vectors.set(id, nearTopic(Math.floor(random() * topics.length)));
      const passages = encodePassages([{ span: [0, 1], hash: id, vector: quantize(vectors.get(id)) }]);
      index.apply({ id, sequence, stamp: 2, textHash: id, passages });
    }

    let recalled = 0;
    let wanted = 0;
    const isAllowed = (id: number) => id % oneIn === 0;
    for (let topic = 0; topic < 10; topic++) {
      const query = nearTopic(topic);
      const exact = [...vectors]
        .filter(([id]) => isAllowed(id))
        .map(([id, vector]) => ({
          id,
          similarity: vector.reduce((sum, value, at) => sum + value * query[at], 0),
        }))
        .filter(({ similarity }) => similarity >= 0.3)
        .sort((first, second) => second.similarity - first.similarity)
        .slice(0, 10);
      const allowedAmong = async (ids: Uint32Array) => ids.filter(isAllowed);
      const found = await (await index.compare(query, new Pacer())).nearest({
        count: 20,
        minSimilarity: 0.3,
        allowedAmong,
        listAllowed: async () => [...vectors.keys()].filter(isAllowed),
      });
      expect(found.every(({ id }) => isAllowed(id))).toBe(true);
      wanted += exact.length;
      recalled += found
        .slice(0, 10)
        .filter(({ id }) => exact.some((neighbour) => neighbour.id === id)).length;
    }
    expect(recalled / wanted).toBeGreaterThanOrEqual(0.95);
  },
);
