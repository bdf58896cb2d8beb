import { describe, expect, test } from 'vitest';
import { MAX_FACET_VALUES } from '../../../src/engine/engine.js';
import { placesOfSentence } from '../../../src/search/ranking/proximity.js';
import { EVERYTHING, exact, group, page, urlOf, WHOLE_SITE, word } from './builders.js';
import { type CreateStore, TestIndex } from './harness.js';

const FULL = page('full', 'Отпуск 🌴\nЗаявление подают за две недели.\u0000 Конец', {
  title: 'Правила',
  description: 'Коротко о главном',
  headings: [[0, 9]],
  parts: [{ start: 10, places: [{ kind: 'page', name: '2' }] }],
  path: 'кадры/правила.pdf',
  mime: 'application/pdf',
  charset: 'utf-8',
  modified: Date.parse('1969-07-20T20:17:40.123Z'),
  language: 'ru',
  attributes: { author: ['Анна', 'Борис'], constructor: ['x'] },
  noArchive: true,
});

const LONG_FILLER = 'Nothing of interest happens in this sentence.\n'.repeat(2000);

export function describeReading(createStore: CreateStore): void {
  const indexOf = (...documents) => TestIndex.forTest(createStore, documents);

  describe('reading', () => {
    test('a stored document comes back as it was written', async () => {
      const index = await indexOf(FULL, page('bare', ''));
      expect(await index.fetchDocument(FULL.url)).toEqual(FULL);
      expect(await index.fetchDocument(urlOf('bare'))).toEqual(page('bare', ''));
      expect(await index.fetchDocument(urlOf('FULL'))).toBeUndefined();
    });

    test('a hit carries the facts of its document', async () => {
      const { acl, text: _text, headings: _headings, id: _id, ...summary } = FULL;
      const index = await indexOf(FULL);
      const [hit] = (await index.search(word('отпуск'))).hits;
      expect(hit.document).toMatchObject(summary);
      expect(hit.matchedProbes).toEqual([]);
    });

    test('very long URLs, words and attribute values are kept', async () => {
      const document = page('x/'.repeat(1000), `train ${'я'.repeat(40_000)}`, {
        attributes: { note: ['ж'.repeat(40_000)] },
      });
      const index = await indexOf(document);
      expect((await index.search(word('train'))).total).toBe(1);
      expect(await index.fetchDocument(document.url)).toEqual(document);
    });

    test('excerpts hold the words, wherever they stand in a long text', async () => {
      const text = `${LONG_FILLER}The night trains leave late.\n${LONG_FILLER}`;
      const index = await indexOf(page('long', text));
      const [{ excerpts }] = (await index.search(word('train'), { excerptWords: [word('train')] })).hits;
      expect(excerpts.some((excerpt) => excerpt.text.includes('night trains'))).toBe(true);
      for (const excerpt of excerpts) {
        expect(excerpt.text.length).toBeLessThan(text.length / 10);
        expect(text.slice(excerpt.start, excerpt.start + excerpt.text.length)).toBe(excerpt.text);
      }
    });

    test('when the words are not in the text, the excerpt is its beginning', async () => {
      const index = await indexOf(page('long', LONG_FILLER, { title: 'Train' }));
      const [{ excerpts }] = (await index.search(word('train'), { excerptWords: [word('train')] })).hits;
      expect(excerpts).toMatchObject([{ start: 0, text: expect.stringMatching(/^Nothing of interest/) }]);
    });

    test('a query as long as a page is answered, in an index of many languages', async () => {
      const forms = Array.from(
        { length: 700 },
        (_, n) => `${n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}ing`,
      );
      const languages = ['en', 'de', 'fr', 'es', 'it'];
      const index = await indexOf(
        ...languages.map((language) => page(language, forms.join(' '), { language })),
      );
      const words = forms.map((form) => word(form));
      const request = { rescorers: [placesOfSentence(words)], excerptWords: words, probes: words };
      expect((await index.search(group({ optional: words }), request)).hits).toHaveLength(languages.length);
    });

    test('a limit of 0 only counts', async () => {
      const index = await indexOf(page('a', 'train'), page('b', 'trains'));
      expect(await index.search(word('train'), { limit: 0 })).toMatchObject({ total: 2, hits: [] });
      expect(await index.search(word('train'), { offset: 5 })).toMatchObject({ total: 2, hits: [] });
    });

    test('a facet lists its commonest values, and ties go by value', async () => {
      const tags = Array.from({ length: MAX_FACET_VALUES + 10 }, (_, n) => `tag${1000 + n}`);
      const index = await indexOf(
        page('a', '', { attributes: { tag: tags.toReversed() } }),
        page('b', '', { attributes: { tag: ['tag2009', 'tag2009'] } }),
      );
      const { facets } = await index.search(EVERYTHING, { withFacets: true });
      const singles = tags.slice(0, MAX_FACET_VALUES - 1).map((value) => ({ value, count: 1 }));
      expect(facets['attribute:tag']).toEqual([{ value: 'tag2009', count: 2 }, ...singles]);
      expect((await index.search(EVERYTHING)).facets).toEqual({});
    });

    test('documents are counted for each word, whatever its zone', async () => {
      const index = await indexOf(page('a', 'train train'), page('b', 'trains'), page('gone', 'train'));
      await index.commit([], ['gone']);
      const words = [
        word('train', { zone: 'title' }),
        exact('trains'),
        word('tr', { match: 'prefix' }),
        word('no'),
      ];
      expect(await index.countDocuments(words, WHOLE_SITE)).toEqual([2, 1, 2, 0]);
      expect(await index.countDocuments([], WHOLE_SITE)).toEqual([]);
    });

    test('the list of words holds forms as written, the common ones first to be kept', async () => {
      const index = await indexOf(
        page('a', 'Люди trains'),
        page('b', 'люди'),
        page('c', 'люди night trains'),
      );
      const words = await index.listWords(100);
      expect(words.toSorted((a, b) => a.documents - b.documents)).toEqual([
        { form: 'night', documents: 1 },
        { form: 'trains', documents: 2 },
        { form: 'люди', documents: 3 },
      ]);
      expect(await index.listWords(1)).toEqual([{ form: 'люди', documents: 3 }]);
    });

    test('titles come with their headings, unless the document allows no snippet', async () => {
      const secret = page('secret', 'Salaries', { title: 'Pay', headings: [[0, 8]], noSnippet: true });
      const index = await indexOf(FULL, secret, page('gone', '', { title: 'Gone' }));
      await index.commit([], ['gone']);
      expect((await index.listTitles(10)).sort((a, b) => a.url.localeCompare(b.url))).toEqual([
        { url: FULL.url, acl: '', title: 'Правила', headings: ['Отпуск 🌴'] },
        { url: secret.url, acl: '', title: 'Pay', headings: [] },
      ]);
      expect(await index.listTitles(1)).toHaveLength(1);
    });
  });
}
