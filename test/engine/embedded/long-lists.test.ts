import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { seededRandom } from '../../../bench/support/random.js';
import { proximity } from '../../../src/search/ranking/proximity.js';
import { group, page, phrase, SITE, WHOLE_SITE, word } from '../contract/builders.js';
import { TestIndex } from '../contract/harness.js';
import { createEmbeddedStore } from '../embedded-store.js';

const DOCUMENTS = 4000;
const SEGMENTS = 3;
const VOCABULARY = 3000;
const LONGEST_TEXT = 60;
const DELETED_EVERY = 17;

const random = seededRandom(7);
/** As in a language, a few words are nearly everywhere and most are rare. */
const randomWord = () => `w${Math.floor(VOCABULARY ** random())}`;
const texts = Array.from({ length: DOCUMENTS }, () =>
  Array.from({ length: 3 + Math.floor(random() * LONGEST_TEXT) }, randomWord),
);
const isDeleted = (number: number) => number % DELETED_EVERY === 0;

let index: TestIndex;
beforeAll(async () => {
  index = await TestIndex.open(createEmbeddedStore);
  const pages = texts.map((words, number) => page(`${number}`, words.join(' ')));
  for (let segment = 0; segment < SEGMENTS; segment++) {
    await index.commit(pages.filter((_, number) => number % SEGMENTS === segment));
  }
  await index.commit([], [...texts.keys()].filter(isDeleted).map(String));
});
afterAll(() => index.close());

const KINDS = {
  all: {
    tree: (forms) => group({ required: forms.map((form) => word(form)) }),
    matches: (text, forms) => forms.every((form) => text.includes(form)),
  },
  any: {
    tree: (forms) => group({ optional: forms.map((form) => word(form)) }),
    matches: (text, forms) => forms.some((form) => text.includes(form)),
  },
  phrase: {
    tree: (forms) => phrase(forms.join(' ')),
    matches: (text, forms) => ` ${text.join(' ')} `.includes(` ${forms.join(' ')} `),
  },
};

const query = fc
  .tuple(fc.constantFrom(...Object.values(KINDS)), fc.nat(DOCUMENTS - 1), fc.integer({ min: 2, max: 3 }))
  .map(([kind, number, length]) => ({ kind, forms: texts[number].slice(0, length) }));

test('common and rare words together find what a scan finds', async () => {
  const agrees = fc.asyncProperty(query, async ({ kind, forms }) => {
    const expected = [...texts.keys()].filter((n) => !isDeleted(n) && kind.matches(texts[n], forms));
    const { total, hits } = await index.search(kind.tree(forms));
    expect(total).toBe(expected.length);
    expect(expected).toEqual(
      expect.arrayContaining(hits.map((hit) => Number(hit.document.url.replace(SITE, '')))),
    );
  });
  await fc.assert(agrees, { seed: 1, numRuns: 150 });
});

test('passing over hopeless documents changes no hit', async () => {
  const agrees = fc.asyncProperty(query, fc.boolean(), async ({ kind, forms }, isReranked) => {
    const request = { limit: 10, rescorers: isReranked ? [proximity(forms.map((form) => word(form)))] : [] };
    const best = await index.search(kind.tree(forms), { ...request, onlyCandidates: true });
    expect(best.hits).toEqual((await index.search(kind.tree(forms), request)).hits);
  });
  await fc.assert(agrees, { seed: 2, numRuns: 300 });
});

test('a word scores the same whether its postings are kept, read whole or read in part', async () => {
  const whole = await TestIndex.forTest(
    createEmbeddedStore,
    texts.flatMap((words, number) => (isDeleted(number) ? [] : page(`${number}`, words.join(' ')))),
  );
  const agrees = fc.asyncProperty(query, async ({ kind, forms }) => {
    // A new scope starts with nothing kept. With no deletions, a common word is then read only where a rare one is.
    const fresh = await whole.search(kind.tree(forms), { scope: [...WHOLE_SITE] });
    expect(fresh).toEqual(await index.search(kind.tree(forms)));
  });
  await fc.assert(agrees, { seed: 3, numRuns: 150 });
});
