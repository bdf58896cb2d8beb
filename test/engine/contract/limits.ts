import { describe, expect, test } from 'vitest';
import { Deadline } from '../../../src/core/deadline.js';
import { either, inSentence, page, phrase, word, wordsApart } from './builders.js';
import { type CreateStore, TestIndex } from './harness.js';

export function describeLimits(createStore: CreateStore): void {
  const indexOf = (...documents) => TestIndex.forTest(createStore, documents);

  describe('limits', () => {
    test.each([1, 7, 8, 9, 17, 99])(
      '%i stars stand for words of one block, never for the end of one',
      async (stars) => {
        const words = (count) => 'Word '.repeat(count).replace('Word ', 'word. ');
        const split = Array.from({ length: stars + 1 }, (_, count) =>
          page(`split${count}`, `alpha ${words(count)}\nbeta`),
        );
        const index = await indexOf(
          page('whole', `alpha ${words(stars)}beta`),
          page('zones', 'beta', { title: 'alpha' }),
          ...split,
        );
        const starred = phrase(`alpha ${'* '.repeat(stars)}beta`);
        expect(await index.found(starred)).toEqual(['whole']);
        expect(await index.found(inSentence(starred, word('alpha'), { min: 0, max: 99 }))).toEqual(['whole']);
      },
    );

    test('a search stops when its time is up, or when its caller has gone', async () => {
      const index = await indexOf(
        ...['a', 'b', 'c'].map((name) => page(name, 'one two. Two one. '.repeat(20_000))),
      );
      const any = either(word('o', { match: 'prefix' }), word('t', { match: 'prefix' }));
      const chain = Array.from({ length: 30 }).reduce((left) => wordsApart(left, any, -9, 9), any);
      await expect(index.search(chain, { deadline: new Deadline(0.005) })).rejects.toMatchObject({
        code: 'query-too-costly',
      });

      const caller = new AbortController();
      const abandoned = index.search(chain, { deadline: new Deadline(undefined, caller.signal) });
      setTimeout(() => caller.abort(new Error('gone')), 5);
      await expect(abandoned).rejects.toThrow('gone');
      expect(await index.found(word('one'))).toEqual(['a', 'b', 'c']);
    });
  });
}
