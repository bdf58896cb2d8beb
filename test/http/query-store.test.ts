import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { closeQueries, reportQueries, saveQueries } from '../../src/http/admin/query-store.js';
import { tempFolder } from '../support/folders.js';

const DAY = 24 * 60 * 60 * 1000;
const RETENTION_DAYS = 3;

afterEach(() => {
  closeQueries();
  vi.useRealTimers();
});

test('the query log stops growing once days expire, and its journal stays small', () => {
  const file = join(tempFolder(), 'queries.sqlite');
  vi.useFakeTimers({ toFake: ['Date'] });
  const sizes = [];
  for (let day = 0; day < 12; day++) {
    vi.setSystemTime(Date.now() + DAY);
    for (let save = 0; save < 10; save++) {
      const texts = Array.from({ length: 200 }, (_, number) => `question ${number} of batch ${save}`);
      saveQueries(file, new Map(texts.map((text) => [text, { searches: 1, misses: 0 }])), RETENTION_DAYS);
    }
    sizes.push(statSync(file).size);
    expect(statSync(`${file}-wal`).size).toBeLessThan(400_000);
  }
  expect(sizes.at(-1)).toBeLessThan(1.1 * sizes[RETENTION_DAYS + 1]);
  expect(reportQueries(file, 5, 1).days.map(({ searches }) => searches)).toEqual([0, 0, 2000, 2000, 2000]);
});
