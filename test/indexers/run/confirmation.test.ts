import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.js';
import { memos, TestIndex } from '../../support/indexing.js';

/** Two areas of 40 documents. The first has lost 25, which are held back. */
async function withHeldBackArea() {
  const folder = tempFolder({ ...memos(40, 'a/'), ...memos(40, 'b/') });
  const index = await TestIndex.create(
    '',
    { IndexedArea: [{ FilePrefix: 'a' }, { FilePrefix: 'b' }] },
    folder,
  );
  const lose = (area: string, count: number) => {
    for (const name of Object.keys(memos(count))) rmSync(join(folder, area, name), { force: true });
  };
  await index.run();
  lose('a', 25);
  const { areas } = await index.run();
  expect(areas[0].problems[0]).toMatch(/25 would be removed.*--confirm-removal --area a"/);
  const heldBack = () => index.inspect((inspector) => inspector.areas().map((area) => area.heldBack));
  return { index, lose, heldBack, shown: { prefix: areas[0].prefix, count: 25 } };
}

test.each(['--confirm-removal', 'a script', 'the button'])('%s covers only what was shown', async (by) => {
  const { index, lose, heldBack, shown } = await withHeldBackArea();
  lose('a', 40);
  lose('b', 30);
  const confirmRemoval = by === 'the button' ? shown : by !== 'a script' || 'held-back';
  expect(await index.run({ confirmRemoval })).toMatchObject({ removed: 25, complete: false });
  expect(heldBack()).toEqual([15, 30]);
});

test('a stale confirmation lets nothing through, and a stopped run hides none', async () => {
  const { index, lose, heldBack, shown } = await withHeldBackArea();
  await index.run({ signal: AbortSignal.abort() });
  expect(heldBack()).toEqual([25, 0]);

  lose('a', 30);
  await index.run();
  expect(await index.run({ confirmRemoval: shown })).toMatchObject({ removed: 0 });
  expect(await index.run({ confirmRemoval: { ...shown, count: 30 } })).toMatchObject({
    removed: 30,
    complete: true,
  });

  lose('b', 30);
  expect(await index.run({ confirmRemoval: 'held-back' })).toMatchObject({ removed: 0 });
});
