import { describe, expect, test } from 'vitest';
import { feedback } from '../../../src/search/ranking/feedback.js';
import { placesOfKeywords, placesOfSentence } from '../../../src/search/ranking/proximity.js';
import { relatives } from '../../../src/search/ranking/relatives.js';
import { EVERYTHING, either, filter, group, page, SITE, WHOLE_SITE, weighted, word } from './builders.js';
import { type CreateStore, TestIndex } from './harness.js';

const FILLER = 'one two three four five six seven eight nine ten';
const [night, train] = [word('night'), word('train')];
const RESCORERS = [relatives, placesOfKeywords, placesOfSentence, feedback].map((rescorer) =>
  rescorer([night, train]),
);

// In each case the better document has the later URL, so that a tie would fail.
export function describeRanking(createStore: CreateStore): void {
  const indexOf = (...documents) => TestIndex.forTest(createStore, documents);
  const scoreOf = async (index: TestIndex, query) => (await index.search(query)).hits[0].score;

  describe('ranking', () => {
    test('a word counts for more in a title or a heading than in a paragraph', async () => {
      const index = await indexOf(
        page('a', `intro\ntrain\n${FILLER}`, { title: 'Notes', headings: [[0, 5]] }),
        page('b', `train\nintro\n${FILLER}`, { title: 'Notes', headings: [[0, 5]] }),
        page('c', `intro\nnotes\n${FILLER}`, { title: 'Train', headings: [[0, 5]] }),
      );
      expect((await index.ranked(train)).at(-1)).toBe('a');
    });

    test('the typed form ranks above other forms', async () => {
      const index = await indexOf(page('a', 'night trains'), page('b', 'night train'));
      expect(await index.ranked(train)).toEqual(['b', 'a']);
    });

    test('a rare word counts for more than a common one', async () => {
      const index = await indexOf(page('a', 'night one'), page('b', 'night two'), page('c', 'train one'));
      expect(await index.ranked(group({ optional: [night, train] }))).toEqual(['c', 'a', 'b']);
    });

    test('a short document ranks above a long one', async () => {
      const index = await indexOf(page('a', `train ${FILLER} ${FILLER}`), page('b', 'train one'));
      expect(await index.ranked(train)).toEqual(['b', 'a']);
    });

    test('the text of incoming links lifts a document', async () => {
      const index = await indexOf(page('a', `train ${FILLER}`), page('b', `train ${FILLER}`));
      await index.link({ a: ['more', 'more'], b: ['train', 'trains'] });
      expect(await index.ranked(train)).toEqual(['b', 'a']);
    });

    test('words that stand close together lift a document', async () => {
      const index = await indexOf(page('a', `night ${FILLER} train`), page('b', `night train ${FILLER}`));
      const query = group({ required: [night, train] });
      expect(await index.ranked(query)).toEqual(['a', 'b']);
      expect(await index.ranked(query, { rescorers: [placesOfSentence([night, train])] })).toEqual([
        'b',
        'a',
      ]);
    });

    test('a word of the same root lifts a document that lacks the word itself', async () => {
      const index = await indexOf(page('a', 'night coach'), page('b', 'night trainload'));
      const query = group({ optional: [night, train] });
      expect(await index.ranked(query, { rescorers: [relatives([night, train])] })).toEqual(['b', 'a']);
    });

    test('candidates are scored by any query, without their boosts', async () => {
      const index = await indexOf(page('a', 'train one'), page('b', 'train night'), page('c', 'night'));
      await index.link({ b: ['', ''] });
      const [ofNight, ofTrain] = await index.use(async (searcher) => {
        const { candidates } = await searcher.retrieve({ query: train, order: 'newest', limit: 10 });
        return searcher.score([night, train], candidates);
      });
      expect(ofNight).toEqual([undefined, expect.closeTo(ofTrain[1], 4)]);
      expect(ofTrain[0]).toBeCloseTo(ofTrain[1], 2);
    });

    test("an area's weight multiplies its scores, with all that they gain", async () => {
      const index = await indexOf(page('archive/a', 'night train'), page('b', 'night train'));
      const scope = [
        ...WHOLE_SITE,
        { name: 'old', prefix: `${SITE}archive/`, isVisible: true, weight: 0.25 },
      ];
      const { hits } = await index.search(train, { scope, rescorers: RESCORERS });
      expect(hits.map((hit) => hit.document.url)).toEqual([`${SITE}b`, `${SITE}archive/a`]);
      expect(hits[1].score).toBeCloseTo(hits[0].score / 4, 4);
    });

    test('documents are found by their ids, with the scores that they are given', async () => {
      const [a, b, c] = [page('a', 'train'), page('b', 'night'), page('c', 'night')];
      const index = await indexOf(a, b, c);
      const given = {
        kind: 'documents',
        scores: new Map([
          [b.id, 50],
          [c.id, 60],
          [999_999, 70],
        ]),
      };
      expect(await index.ranked(group({ optional: [train, given] }))).toEqual(['c', 'b', 'a']);
      expect(await index.ranked(group({ required: [given, filter('url', 'wiki.example.test/b')] }))).toEqual([
        'b',
      ]);
      const ids = Uint32Array.of(a.id, b.id, 999_999);
      expect((await index.use((searcher) => searcher.matchingIds(ids))).toSorted()).toEqual(
        ids.slice(0, 2).sort(),
      );
      expect([...(await index.use((searcher) => searcher.matchingIds(ids, night)))]).toEqual([b.id]);
    });

    test('weights scale scores, alternatives take the best, and filters add nothing', async () => {
      const index = await indexOf(page('a', 'night train train'), page('b', 'other'));
      const plain = await scoreOf(index, train);
      expect(await scoreOf(index, weighted(3, train))).toBeGreaterThan(plain);
      expect(await scoreOf(index, either(night, train))).toBeCloseTo(plain, 4);
      expect(await scoreOf(index, group({ required: [train, weighted(0, night)] }))).toBeCloseTo(plain, 4);
      expect(await scoreOf(index, group({ required: [train, filter('language', 'en')] }))).toBeCloseTo(
        plain,
        4,
      );
    });

    test('the parts of a score add up to it', async () => {
      const index = await indexOf(page('a', 'night train one'), page('b', 'other'));
      await index.link({ a: ['train'] });
      const request = { rescorers: RESCORERS, explains: true };
      const [hit] = (await index.search(group({ required: [night, train] }), request)).hits;
      expect(hit.scoreParts.length).toBeGreaterThan(1);
      expect(hit.scoreParts.reduce((sum, part) => sum + part.value, 0)).toBeCloseTo(hit.score, 3);
    });

    test('ties go by URL, across commits', async () => {
      const index = await indexOf(page('d', 'train'), page('b', 'train'));
      await index.commit([page('c', 'train'), page('a', 'train')]);
      expect(await index.ranked(train)).toEqual(['a', 'b', 'c', 'd']);
      expect(await index.ranked(EVERYTHING, { offset: 1, limit: 2 })).toEqual(['b', 'c']);
    });

    test('pages neither repeat nor skip a document, also past the reranked ones', async () => {
      const pages = Array.from({ length: 330 }, (_, n) =>
        page(`p${n}`, `night ${'one '.repeat(n % 17)}train`),
      );
      const index = await indexOf(...pages);
      const seen = [];
      for (let offset = 0; offset < pages.length; offset += 70) {
        const request = { offset, limit: 70, rescorers: RESCORERS };
        seen.push(...(await index.ranked(train, request)));
      }
      expect(seen.sort()).toEqual(pages.map((_, n) => `p${n}`).sort());
    });

    test('groups come in the order of their best documents', async () => {
      const scope = ['a', 'b'].map((name) => ({ name, prefix: `http://${name}.test/`, isVisible: true }));
      const index = await indexOf(
        page('http://a.test/1', `train train ${FILLER}`),
        page('http://b.test/1', `train ${FILLER} ${FILLER}`),
        page('http://b.test/2', `train ${FILLER}`),
        page('http://b.test/3', 'train train train'),
      );
      const result = await index.search(train, { scope, grouping: { by: 'host', hitsPerGroup: 2 } });
      expect(result).toMatchObject({ total: 4, totalGroups: 2 });
      expect(result.hits.map((hit) => [hit.document.url, hit.group])).toEqual([
        ['http://b.test/3', { name: 'b.test', total: 3 }],
        ['http://b.test/2', { name: 'b.test', total: 3 }],
        ['http://a.test/1', { name: 'a.test', total: 1 }],
      ]);
    });
  });
}
