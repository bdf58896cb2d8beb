import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { Database } from '../../src/catalog/database.js';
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

test('a log of the first release opens whole, and its queries are not taken for unopened ones', () => {
  const file = join(tempFolder(), 'queries.sqlite');
  const released = new Database(file);
  released.exec(`
    CREATE TABLE queries (
      day TEXT NOT NULL, text TEXT NOT NULL, searches INTEGER NOT NULL, misses INTEGER NOT NULL, PRIMARY KEY (day, text)
    ) WITHOUT ROWID;
    INSERT INTO queries VALUES (date('now', 'localtime'), 'leave', 7, 2), (date('now', 'localtime'), 'soup', 3, 0)`);
  released.close();
  saveQueries(file, new Map([['leave', { searches: 1, misses: 0, watched: 1, opened: 0 }]]), RETENTION_DAYS);
  expect(reportQueries(file, 2, 10)).toMatchObject({
    top: [
      { text: 'leave', searches: 8, misses: 2 },
      { text: 'soup', searches: 3 },
    ],
    unopened: [{ text: 'leave', watched: 1 }],
  });
});
