import { expect, test } from 'vitest';
import { defaultThreadLimit } from '../../src/search/threads/pool.js';
import { Pressure } from '../../src/search/threads/threaded-searcher.js';

const GIGABYTE = 2 ** 30;

test.each([
  [0, 2, 8, 2],
  [30_000, 1, 8, 1],
  [30_000, 8, 8, 8],
  [1_000_000, 64, 8, 9],
  [10_000_000, 2, 16, 2],
  [10_000_000, 64, 8, 1],
  [30_000, 64, 1.5, 2],
  [30_000, 64, 0.25, 1],
])('%d documents on %d cores with %d GB get %d threads', (documents, cores, gigabytes, threads) => {
  expect(defaultThreadLimit(documents, { cores, memory: gigabytes * GIGABYTE })).toBe(threads);
});

function pressureAfterCycles(queueing, calm) {
  const pressure = new Pressure();
  for (let cycle = 0; cycle < 100; cycle++) {
    const start = cycle * (queueing + calm);
    pressure.note(true, start);
    pressure.note(false, start + queueing);
  }
  return pressure;
}

test('bursts with calm between them never add up to a reason for a thread', () => {
  expect(pressureAfterCycles(100, 200).isSustained).toBe(false);
});

test('a queue that empties only for moments is a reason for a thread', () => {
  expect(pressureAfterCycles(20, 2).isSustained).toBe(true);
});
