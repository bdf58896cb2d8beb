import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { partKey } from '../../../src/analysis/parts.js';
import {
  EVERYTHING,
  either,
  exact,
  filter,
  group,
  inSentence,
  page,
  phrase,
  SITE,
  weighted,
  word,
  wordsApart,
} from './builders.js';
import { type CreateStore, TestIndex } from './harness.js';

const MAY = Date.parse('2026-05-04');
const ODD_VALUE = '"a" OR *:* \\ {{b}} .*';

const DOCUMENTS = [
  page('people', 'Люди шли домой. Годовой отчёт готов.', { language: 'ru', modified: MAY }),
  page('steel', 'Человек варит сталь.\nГодовой\nотчет', {
    language: 'ru',
    attributes: { department: ['IT'] },
  }),
  page('article', 'Статья отчёта', { language: 'ru', mime: 'application/pdf', modified: MAY + 1 }),
  page('houses', 'Die Häuser stehen am Fluss.', { language: 'de', attributes: { 'a.b c': [ODD_VALUE] } }),
  page('night', 'The night train leaves late. Buy tickets early. Sleep well.'),
  page('code', 'Call getUserName, then getusername at the café.'),
  page('zones', 'Chapter\nParagraph', {
    title: 'Caption',
    description: 'Summary',
    path: 'folder/leaflet.html',
    headings: [[0, 7]],
  }),
];

const [night, train, late, tickets, sleep] = ['night', 'train', 'late', 'tickets', 'sleep'].map((form) =>
  word(form),
);

const CASES = [
  ['a word finds its other forms', word('человек'), ['people', 'steel']],
  ['a word does not find another with its stem', word('сталь'), ['steel']],
  ['a German page is stemmed as German', word('haus'), ['houses']],
  ['an exact word finds only its form', exact('отчета'), ['article']],
  ['a prefix finds words that begin so', word('ста', { match: 'prefix' }), ['article', 'steel']],
  ['a suffix finds words that end so', word('тья', { match: 'suffix' }), ['article']],
  ['a word finds its spellings with accents', word('cafe'), ['code']],
  ['an exact word keeps its accents', exact('cafe'), []],
  ['an exact word is found in any capitals', exact('getusername'), ['code']],
  ['a phrase is found in any capitals', phrase('then getusername'), ['code']],
  ['a key finds the words that have it', word(partKey('username'), { match: 'key' }), ['code']],
  ['a plain word is found in the title', word('caption'), ['zones']],
  ['a plain word is found in the description', word('summary'), ['zones']],
  ['a plain word is found in the path', word('leaflet'), ['zones']],
  ['a plain word is not found in link text', word('signpost'), []],
  ['the anchor zone holds link text', phrase('old signpost', { zone: 'anchor' }), ['zones']],
  ['a phrase does not join two links', phrase('signpost new', { zone: 'anchor' }), []],
  ['the text zone holds headings', word('chapter', { zone: 'text' }), ['zones']],
  ['the text zone does not hold the title', word('caption', { zone: 'text' }), []],
  ['the heading zone does not hold paragraphs', word('paragraph', { zone: 'heading' }), []],
  ['a phrase does not cross blocks', phrase('годовой отчет'), ['people']],
  ['a star does not stand for the end of a block', phrase('сталь * годовой'), []],
  ['a phrase does not cross zones', phrase('caption summary'), []],
  ['a phrase may cross sentences', phrase('late buy'), ['night']],
  ['a phrase needs its order', phrase('train night'), []],
  ['a star stands for one word', phrase('night * leaves'), ['night']],
  ['a star never stands for no word', phrase('night * train'), []],
  ['either alternative is enough', either(night, word('статья')), ['article', 'night']],
  ['two words share a sentence', inSentence(late, night), ['night']],
  ['two words do not share a sentence', inSentence(late, tickets), []],
  ['a word lacks another in its sentence', inSentence(late, tickets, { negated: true }), ['night']],
  ['two sentences apart', inSentence(night, sleep, { min: 2, max: 2 }), ['night']],
  ['two sentences are not one apart', inSentence(night, sleep, { min: -1, max: 1 }), []],
  ['a negative distance puts the right word first', wordsApart(late, night, -3, -3), ['night']],
  ['a distance in words stays in one sentence', wordsApart(late, tickets, -5, 5), []],
  ['a word is not near itself', wordsApart(night, night, -5, 5), []],
  ['a distance counts from the end of a phrase', wordsApart(phrase('night train'), late, 2, 2), ['night']],
  ['a chain goes on from its right word', wordsApart(wordsApart(night, train, 1, 1), late, 2, 2), ['night']],
  [
    'an excluded word drops a document',
    group({ required: [word('отчет')], excluded: [word('человек')] }),
    ['article'],
  ],
  [
    'optional words do not narrow required ones',
    group({ required: [night], optional: [word('haus')] }),
    ['night'],
  ],
  ['a weight of 0 still filters', weighted(0, night), ['night']],
  ['a filter ignores letter case', filter('attribute:department', 'it'), ['steel']],
  ['a filter compares whole values', filter('mime', 'application'), []],
  ['a filter may compare beginnings', filter('url', 'WIKI.example.test/ho', true), ['houses']],
  ['any name and value are only text', filter('attribute:a.b c', ODD_VALUE), ['houses']],
  ['a value is never a pattern', filter('attribute:department', '.*'), []],
  ['a span of dates includes its ends', { kind: 'date', from: MAY, to: MAY }, ['people']],
  [
    'an open span leaves out undated documents',
    { kind: 'date', from: -Infinity, to: Infinity },
    ['article', 'people'],
  ],
];

export function describeMatching(createStore: CreateStore): void {
  describe('matching', () => {
    let index: TestIndex;
    beforeAll(async () => {
      index = await TestIndex.open(createStore, DOCUMENTS);
      await index.link({ zones: ['old signpost', 'new arrow'] });
    });
    afterAll(() => index.close());

    test.each(CASES)('%s', async (_name, query, expected) => {
      expect(await index.found(query)).toEqual(expected);
    });

    test('an empty group matches every document', async () => {
      expect(await index.found(EVERYTHING)).toHaveLength(DOCUMENTS.length);
    });

    test('a hidden area gives no hit, total, facet or count', async () => {
      const scope = [
        { name: 'wiki', prefix: SITE, isVisible: true },
        { name: 'secret', prefix: `${SITE}steel`, isVisible: false },
      ];
      const result = await index.search(word('сталь'), { scope, withFacets: true });
      expect(result).toMatchObject({ total: 0, hits: [] });
      expect(result.facets).toEqual({});
      expect(await index.countDocuments([word('сталь'), word('человек')], scope)).toEqual([0, 1]);
    });

    test('with no area, nothing exists', async () => {
      expect(await index.search(EVERYTHING, { scope: [] })).toMatchObject({ total: 0, hits: [] });
    });
  });
}
