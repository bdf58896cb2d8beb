import * as fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { makeShare, memos } from '../../support/indexing.js';

// Permissions do not bind root, and no test can make a disk fail, so the listing is made to fail instead.
const faults = vi.hoisted(() => ({ codes: new Map<string, string>(), mountPoints: new Set<string>() }));
vi.mock('node:fs', async (original) => {
  const real = await original<typeof fs>();
  const failIfTold = (path: fs.PathLike) => {
    const code = faults.codes.get(path.toString());
    if (code) throw Object.assign(new Error(`${code}: cannot read '${path}'`), { code });
  };
  return {
    ...real,
    readdirSync: (path: fs.PathLike, options: BufferEncoding) => {
      failIfTold(path);
      return real.readdirSync(path, options);
    },
    lstatSync: (path: fs.PathLike) => {
      if (path.toString().endsWith('.txt') || path.toString().endsWith('stale')) failIfTold(path);
      const stats = real.lstatSync(path);
      return faults.mountPoints.has(path.toString()) ? Object.assign(stats, { dev: stats.dev + 1 }) : stats;
    },
  };
});

afterEach(() => {
  faults.codes.clear();
  faults.mountPoints.clear();
});

test.each([
  ['hr', 'EIO'],
  ['stale', 'ESTALE'],
])('when the folder %s fails with %s, it is reported and nothing is removed', async (name, code) => {
  const { index, share } = await makeShare({
    ...memos(3),
    ...memos(2, `${name}/`),
    [`${name}-2.txt`]: 'memo',
  });
  await index.run();
  faults.codes.set(join(share, name), code);
  fs.rmSync(join(share, '0.txt'));

  const [area] = (await index.run()).areas;
  expect(area).toMatchObject({ status: 'incomplete', removed: 0 });
  expect(area.problems[0]).toContain(join(share, name));
  expect(await index.find('memo')).toHaveLength(6);
  // Even a confirmed removal takes only what was seen to be absent.
  expect(await index.run({ confirmRemoval: true })).toMatchObject({ removed: 1 });

  faults.codes.clear();
  expect(await index.run()).toMatchObject({ unchanged: 5, failed: 0, complete: true });
  expect(index.urls('failed')).toEqual([]);
});

test.each(['hr', 'stale'])(
  'when the folder %s is closed, its documents go, and so do deleted ones',
  async (name) => {
    const { index, share } = await makeShare({ ...memos(4), ...memos(2, `${name}/deep/`) });
    await index.run();
    faults.codes.set(join(share, name), 'EACCES');
    fs.rmSync(join(share, '0.txt'));
    expect(await index.run()).toMatchObject({ removed: 3, complete: true });
    expect(await index.find('memo')).toEqual(['1.txt', '2.txt', '3.txt']);
    expect(index.explain(`${name}/deep/0.txt`)).toMatchObject({ cause: 'no-permission' });

    faults.codes.clear();
    expect(await index.run()).toMatchObject({ added: 2, failed: 0, complete: true });
  },
);

test('a folder that has never been readable is a failure, and holds up no removal', async () => {
  const { index, share } = await makeShare({ ...memos(3), 'private/a.txt': 'secret' });
  faults.codes.set(join(share, 'private'), 'EACCES');
  await index.run();
  fs.rmSync(join(share, '0.txt'));
  expect(await index.run()).toMatchObject({ removed: 1, failed: 1, complete: true });
  expect(index.explain('private/a.txt')).toMatchObject({ state: 'failed', cause: 'no-permission' });
});

test('one refused file is removed while the rest reads normally, but not most of them', async () => {
  const { index, share } = await makeShare(memos(5));
  await index.run();
  faults.codes.set(join(share, '0.txt'), 'EACCES');
  expect(await index.run()).toMatchObject({ removed: 1, complete: true });

  for (const name of ['1.txt', '2.txt', '3.txt']) faults.codes.set(join(share, name), 'EACCES');
  expect(await index.run()).toMatchObject({ removed: 0, complete: false });
});

test('a mount point inside the folder that turns empty keeps its documents until that is confirmed', async () => {
  const { index, share } = await makeShare({ ...memos(3), ...memos(2, 'nas/') });
  faults.mountPoints.add(join(share, 'nas'));
  await index.run();
  faults.mountPoints.clear();
  for (const name of Object.keys(memos(2, 'nas/'))) fs.rmSync(join(share, name));

  const [area] = (await index.run()).areas;
  expect(area).toMatchObject({ status: 'incomplete', removed: 0 });
  expect(area.problems[0]).toContain('empty mount point');
  expect(await index.run({ confirmRemoval: true })).toMatchObject({ removed: 2, complete: true });
});
