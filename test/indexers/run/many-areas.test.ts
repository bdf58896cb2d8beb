import * as fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { tempFolder } from '../../support/folders.js';
import { TestIndex } from '../../support/indexing.js';

test('the work on disk of a run grows no faster than the number of areas', async () => {
  const resolving = vi.spyOn(fs.realpathSync, 'native');
  const callsFor = async (count: number) => {
    const names = Array.from({ length: count }, (_, n) => `area${n}`);
    const folder = tempFolder(Object.fromEntries(names.map((name) => [`${name}/.keep`, ''])));
    const index = await TestIndex.create(
      '',
      { IndexedArea: names.map((FilePrefix) => ({ FilePrefix })) },
      folder,
    );
    resolving.mockClear();
    expect(await index.run()).toMatchObject({ skipped: count, complete: true });
    return resolving.mock.calls.length;
  };
  const few = await callsFor(10);
  expect(few).toBeGreaterThan(0);
  expect(await callsFor(100)).toBeLessThanOrEqual(10 * few);
});
