import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortNewItems } from '../../../src/engine/embedded/build/text-sort.js';

test('texts that come in several lots end in order', () => {
  const text = fc.string({ unit: fc.constantFrom('\0', 'a', 'я', '\uffff', '😀'), maxLength: 7 });
  const lots = fc.array(fc.array(text, { maxLength: 300, size: 'max' }), { maxLength: 4 });
  fc.assert(
    fc.property(lots, (added) => {
      const texts = added.flat();
      const items: number[] = [];
      for (const { length } of added) {
        const sortedCount = items.length;
        while (items.length < sortedCount + length) items.push(items.length);
        sortNewItems(items, sortedCount, texts);
      }
      expect(items.map((item) => texts[item])).toEqual(texts.toSorted());
      expect(new Set(items).size).toBe(texts.length);
    }),
    { seed: 1 },
  );
});
