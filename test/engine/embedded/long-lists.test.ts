// Lists that span blocks, windows and segments, which the small indexes of the contract suite never make.
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { seededRandom } from '../../../bench/support/random.js';
import { WINDOW_SIZE } from '../../../src/engine/embedded/search/matches.js';
import { unrestricted } from '../../../src/engine/principal.js';
import { EVERYTHING, group, page, phrase, SITE, WHOLE_SITE, word } from '../contract/builders.js';
import { TestIndex } from '../contract/harness.js';
import { createEmbeddedStore } from '../embedded-store.js';

const DOCUMENTS = WINDOW_SIZE + 3000;
const VOCABULARY = 3000;
const LONGEST_TEXT = 24;

const random = seededRandom(7);
/** As in a language, a few words are nearly everywhere and most are rare. */
const randomWord = () => `w${Math.floor(VOCABULARY ** random())}`;
const texts = Array.from({ length: DOCUMENTS }, () =>
  Array.from({ length: 3 + Math.floor(random() * LONGEST_TEXT) }, randomWord),
);
const isDeleted = (number: number) => number % 17 === 0;
const isClosed = (number: number) => number % 5 === 0;
const isVisible = (number: number) => !isDeleted(number) && !isClosed(number);
const pageOf = (number: number) =>
  page(`${number}`, texts[number].join(' '), {
    title: number % 3 === 0 ? texts[number][0] : '',
    acl: isClosed(number) ? 'closed' : 'open',
  });
const principal = { ...unrestricted(WHOLE_SITE), admits: (acl) => acl === 'open' };

let index: TestIndex;
/** Holds only what the principal sees of the other, in one segment. */
let visiblePart: TestIndex;
beforeAll(async () => {
  const numbers = [...texts.keys()];
  index = await TestIndex.open(createEmbeddedStore, numbers.filter((number) => number % 7 !== 0).map(pageOf));
  await index.commit(numbers.filter((number) => number % 7 === 0).map(pageOf));
  await index.commit([], numbers.filter(isDeleted).map(String));
  visiblePart = await TestIndex.open(createEmbeddedStore, numbers.filter(isVisible).map(pageOf));
  const links = Object.fromEntries(numbers.filter((n) => n % 4 === 0).map((n) => [n, [texts[n][1]]]));
  for (const each of [index, visiblePart]) await each.link(links);
});
afterAll(() => Promise.all([index.close(), visiblePart.close()]));

const KINDS = {
  all: {
    tree: (forms) => group({ required: forms.map((form) => word(form)) }),
    matches: (text, forms) => forms.every((form) => text.includes(form)),
  },
  any: {
    tree: (forms) => group({ optional: forms.map((form) => word(form)) }),
    matches: (text, forms) => forms.some((form) => text.includes(form)),
  },
  without: {
    tree: ([first, ...rest]) => group({ required: [word(first)], excluded: rest.map((form) => word(form)) }),
    matches: (text, [first, ...rest]) => text.includes(first) && !rest.some((form) => text.includes(form)),
  },
  phrase: {
    tree: (forms) => phrase(forms.join(' ')),
    matches: (text, forms) => ` ${text.join(' ')} `.includes(` ${forms.join(' ')} `),
  },
  prefixInPhrase: {
    tree: ([first]) => ({ kind: 'phrase', words: [word(first), word('w2', { match: 'prefix' })] }),
    matches: (text, [first]) => ` ${text.join(' ')}`.includes(` ${first} w2`),
  },
};

const query = fc
  .tuple(fc.constantFrom(...Object.values(KINDS)), fc.nat(DOCUMENTS - 1), fc.integer({ min: 2, max: 3 }))
  .map(([kind, number, length]) => ({ kind, forms: texts[number].slice(0, length) }));

const idfsIn = (each: TestIndex, forms) =>
  each.use((searcher) => searcher.idfsOf(forms.map((form) => word(form))), principal);

test('common and rare words together find what a scan finds', async () => {
  const agrees = fc.asyncProperty(query, async ({ kind, forms }) => {
    const expected = [...texts.keys()].filter((n) => isVisible(n) && kind.matches(texts[n], forms));
    const { total, hits } = await index.search(kind.tree(forms), { principal, limit: 10 });
    expect(total).toBe(expected.length);
    expect(hits.filter((hit) => !expected.includes(Number(hit.document.url.replace(SITE, ''))))).toEqual([]);
    expect((await index.search(kind.tree(forms), { principal, limit: 0 })).total).toBe(total);
  });
  await fc.assert(agrees, { seed: 1, numRuns: 100 });
});

test('a candidate scores the same when it is looked up alone, which skips blocks', async () => {
  const agrees = fc.asyncProperty(query, ({ kind, forms }) =>
    index.use(async (searcher) => {
      const tree = kind.tree(forms);
      const { candidates } = await searcher.retrieve({ query: tree, order: 'newest', limit: 300 });
      const [together] = await searcher.score([tree], candidates);
      expect(together).not.toContain(undefined);
      expect(await searcher.score([tree], candidates.slice(-1))).toEqual([together.slice(-1)]);
    }),
  );
  await fc.assert(agrees, { seed: 2, numRuns: 50 });
});

test('hidden and deleted documents change no score of words that are not common', async () => {
  const uncommon = query.filter(({ forms }) => forms.every((form) => Number(form.slice(1)) > 10));
  const agrees = fc.asyncProperty(uncommon, async ({ kind, forms }) => {
    fc.pre(kind !== KINDS.prefixInPhrase);
    const request = { principal, limit: 10, withFacets: true };
    expect(await index.search(kind.tree(forms), request)).toEqual(
      await visiblePart.search(kind.tree(forms), request),
    );
  });
  await fc.assert(agrees, { seed: 3, numRuns: 60 });
});

test('the idf of a common word is near the exact one, and does not tell one more hidden document', async () => {
  const [before] = await idfsIn(index, ['w1']);
  const share = texts.filter((text) => text.includes('w1')).length / DOCUMENTS;
  expect(Math.abs(before + Math.log(share))).toBeLessThan(0.1);
  await index.commit([page('secret', 'w1', { acl: 'closed' })]);
  expect(await idfsIn(index, ['w1'])).toEqual([before]);
});

test('ties go by URL across windows and segments', async () => {
  const first = [...texts.keys()].filter(isVisible).map(String).sort().slice(0, 50);
  expect(await index.ranked(EVERYTHING, { principal, limit: 50 })).toEqual(first);
});

test('a query whose terms would take too much memory is refused', async () => {
  const prefixes = Array.from({ length: 400 }, () => word('w', { match: 'prefix' }));
  await expect(index.search(group({ optional: prefixes }))).rejects.toMatchObject({
    code: 'query-too-costly',
  });
});
