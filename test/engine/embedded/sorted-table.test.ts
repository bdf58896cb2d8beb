import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FileReader, PageCache } from '../../../src/engine/embedded/storage/file-reader.js';
import { FileWriter } from '../../../src/engine/embedded/storage/file-writer.js';
import { SortedTable, SortedTableWriter } from '../../../src/engine/embedded/storage/sorted-table.js';
import { tempFolder } from '../../support/folders.js';

test('a table finds the keys that a scan finds, in every plane of Unicode and across pages', () => {
  const key = fc.string({ unit: fc.constantFrom('a', 'b', 'я', '東', 'ｱ', '\ue000', '𠮷'), maxLength: 5 });
  const keys = fc.sample(key, { seed: 1, numRuns: 20_000 }).sort();
  const output = new FileWriter(join(tempFolder(), 'table'));
  const writer = new SortedTableWriter();
  const numbers = fc.sample(fc.tuple(fc.nat(), fc.nat()), { seed: 1, numRuns: keys.length });
  for (const [index, each] of keys.entries()) writer.add(each, ...numbers[index]);
  output.finish(writer.writeTo(output));

  const file = new FileReader(output.path, new PageCache(1));
  const table = new SortedTable(file, file.description);
  const keysIn = ({ start, end }) => keys.slice(start, end);
  const property = fc.property(key, (wanted) => {
    expect(keysIn(table.equalTo(wanted))).toEqual(keys.filter((each) => each === wanted));
    expect(keysIn(table.startingWith(wanted))).toEqual(keys.filter((each) => each.startsWith(wanted)));
  });
  fc.assert(property, { seed: 2, numRuns: 100 });
  const backwards = [...keys.keys()].reverse();
  expect(backwards.map((index) => table.keyAt(index)).reverse()).toEqual(keys);
  expect(keys.map((_, index) => [table.valueAt(index), table.valueAt(index, 1)])).toEqual(numbers);
  file.close();
});
