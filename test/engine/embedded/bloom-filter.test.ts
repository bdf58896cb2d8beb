import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  BloomFilter,
  BloomFilterWriter,
  hashOfKey,
} from '../../../src/engine/embedded/storage/bloom-filter.js';
import { FileReader, PageCache } from '../../../src/engine/embedded/storage/file-reader.js';
import { FileWriter } from '../../../src/engine/embedded/storage/file-writer.js';
import { tempFolder } from '../../support/folders.js';

test('a filter passes every key that it was given, and few others', () => {
  const keys = Array.from({ length: 20_000 }, (_, number) => `слово${number.toString(36)}`);
  const output = new FileWriter(join(tempFolder(), 'filter'));
  const writer = new BloomFilterWriter();
  for (const key of keys) writer.add(key);
  output.finish(writer.writeTo(output));

  const file = new FileReader(output.path, new PageCache(1));
  const filter = new BloomFilter(file, file.description);
  const passing = (sought) => sought.filter((key) => filter.mayHold(hashOfKey(key))).length;
  expect(passing(keys)).toBe(keys.length);
  expect(passing(keys.map((key) => `${key}ы`)) / keys.length).toBeLessThan(0.05);
  file.close();
});
