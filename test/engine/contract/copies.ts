import { describe, expect, test } from 'vitest';
import { MAX_COPIES } from '../../../src/engine/engine.js';
import { NOTHING_WITHDRAWN } from '../../../src/engine/principal.js';
import { EVERYTHING, filter, group, page, SITE, urlOf, WHOLE_SITE, word } from './builders.js';
import { type CreateStore, TestIndex } from './harness.js';

const policy = word('policy');
const TEXT = 'The leave policy';
const FOLDED = { foldsCopies: true, withFacets: true };

/** Each hit's name, followed by those of its copies. */
function namesOf({ hits }): string[][] {
  return hits.map(({ document, copies }) => [document.url, ...copies].map((url) => url.replace(SITE, '')));
}

export function describeCopies(createStore: CreateStore): void {
  const indexOf = (...documents) => TestIndex.forTest(createStore, documents);

  describe('copies', () => {
    test('documents with one text are one candidate across commits, and the best stands for them', async () => {
      const pdf = { mime: 'application/pdf', attributes: { tag: ['hr'] } };
      const index = await indexOf(
        page('a', TEXT, pdf),
        page('b', TEXT, pdf),
        page('other', `${TEXT} of old`),
      );
      await index.commit([page('c', TEXT, { title: 'Policy', modified: 1 })]);
      const result = await index.search(policy, FOLDED);
      expect(namesOf(result)).toEqual([['c', 'a', 'b'], ['other']]);
      expect(result.total).toBe(2);
      expect(result.facets).toMatchObject({
        area: [{ value: 'wiki', count: 2 }],
        mime: [
          { value: 'text/html', count: 2 },
          { value: 'application/pdf', count: 1 },
        ],
        'attribute:tag': [{ value: 'hr', count: 1 }],
      });
      expect((await index.search(policy, { foldsCopies: true, limit: 0 })).total).toBe(2);
      expect(namesOf(await index.search(policy, { ...FOLDED, order: 'oldest', limit: 1 }))).toEqual([
        ['c', 'a', 'b'],
      ]);
      expect((await index.search(policy)).total).toBe(4);
    });

    test('folding follows matching and rights', async () => {
      const index = await indexOf(
        page('a', TEXT, { acl: 'hr' }),
        page('b', TEXT),
        page('c', TEXT, { language: 'de' }),
      );
      const principal = { areas: WHOLE_SITE, admits: (acl) => acl === '', withdrawn: NOTHING_WITHDRAWN };
      expect(namesOf(await index.search(EVERYTHING, { ...FOLDED, principal }))).toEqual([['b', 'c']]);
      const english = group({ required: [policy, filter('language', 'en')] });
      expect(namesOf(await index.search(english, FOLDED))).toEqual([['a', 'b']]);
    });

    test('documents with no text are no copies, and records and messages need the same title', async () => {
      const record = (name, title) => page(name, TEXT, { title, isRecord: true });
      const message = (name, title) => page(name, 'Thanks', { title, mime: 'message/rfc822' });
      const index = await indexOf(
        ...[page('a', ''), page('b', '')],
        ...[record('c', 'One'), record('d', 'Two'), record('e', 'One')],
        ...[message('f', 'One'), message('g', 'Two')],
      );
      expect(namesOf(await index.search(EVERYTHING, FOLDED))).toEqual([
        ['a'],
        ['b'],
        ['c', 'e'],
        ['d'],
        ['f'],
        ['g'],
      ]);
    });

    test('many copies do not crowd out the next text, and only the first are listed', async () => {
      const names = Array.from({ length: 150 }, (_, n) => `p${100 + n}`);
      const index = await indexOf(...names.map((name) => page(name, TEXT)), page('z', `${TEXT} of old`));
      const result = await index.search(policy, { ...FOLDED, limit: 2 });
      expect(namesOf(result)).toEqual([names.slice(0, 1 + MAX_COPIES), ['z']]);
    });
  });

  test('the folder facet counts the matches under each subfolder of the given folders', async () => {
    const names = ['top', 'hr/a', 'hr/2024/b', 'hr/2024/q1/c', 'it.(x)/d', 'it.(x)/e/f', 'list?path=a/b'];
    const index = await indexOf(
      ...names.map((name) => page(name, `policy ${name}`)),
      page('hr/copy', 'policy hr/a'),
    );
    const foldersIn = async (...parents) => {
      const { facets } = await index.search(policy, { ...FOLDED, parentFolders: parents.map(urlOf) });
      return facets.folder?.map(({ value, count }) => `${value.replace(SITE, '')} ${count}`);
    };
    expect(await foldersIn('')).toEqual(['hr/ 3', 'it.(x)/ 2']);
    expect(await foldersIn('hr/', 'it.(x)/')).toEqual(['hr/2024/ 2', 'it.(x)/e/ 1']);
    expect(await foldersIn('hr/2024/q1/')).toBeUndefined();
  });
}
