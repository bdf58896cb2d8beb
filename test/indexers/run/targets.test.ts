import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WritableCatalog } from '../../../src/catalog/writable-catalog.js';
import { runCli } from '../../support/cli.js';
import { writeFiles } from '../../support/folders.js';
import { articles, makeCrawl, makeShare, memos } from '../../support/indexing.js';
import { page } from '../../support/site.js';

test('named files and folders are added, refreshed and removed, and nothing else is', async () => {
  const { index, share } = await makeShare({
    ...memos(3),
    ...memos(2, 'hr/'),
    ...memos(2, 'hr-old/'),
    ...memos(1, 'it/'),
  });
  await index.run();
  writeFiles(share, { '0.txt': 'fresh', '1.txt': 'fresh', 'hr/new/a.txt': 'fresh', 'hr-old/b.txt': 'fresh' });
  for (const gone of ['2.txt', 'hr/0.txt', 'hr-old/0.txt', 'it'])
    rmSync(join(share, gone), { recursive: true });
  const run = (...names: string[]) => index.run({ urls: names.map((name) => join(share, name)) });

  expect(await run('0.txt', 'hr', 'hr/0.txt')).toMatchObject({
    added: 1,
    updated: 1,
    unchanged: 1,
    removed: 1,
    complete: true,
  });
  expect(await index.find('fresh')).toEqual(['0.txt', 'hr/new/a.txt']);
  expect(await run('2.txt', 'it')).toMatchObject({ removed: 2, complete: true });
  expect(await index.find('memo')).toEqual(['1.txt', 'hr-old/0.txt', 'hr-old/1.txt', 'hr/1.txt']);
  expect((await run('typo.txt')).notes).toEqual([expect.stringMatching(/Nothing was found at .*typo.txt/)]);
  await expect(index.run({ urls: ['/elsewhere'] })).rejects.toMatchObject({ kind: 'usage' });

  rmSync(share, { recursive: true });
  writeFiles(share, { 'x/y': '' });
  rmSync(join(share, 'x'), { recursive: true });
  expect(await run('hr')).toMatchObject({ removed: 0, complete: false });
});

test('named pages are the only ones that are asked for', async () => {
  const { index, site } = await makeCrawl(articles(3));
  await index.run();
  const asked: string[] = [];
  const answers = {
    '/': page('front'),
    '/0': page('fresh', '/linked'),
    '/1': { status: 410 },
    '/new': page('fresh too'),
  };
  for (const [path, answer] of Object.entries({
    ...answers,
    '/linked': page('linked'),
    '/2': page('fresh again'),
  })) {
    site.routes[path] = () => (asked.push(path) ? answer : '');
  }
  const report = await index.run({ urls: ['/0', '/1', '/new'].map((path) => site.url(path)) });
  expect(report).toMatchObject({ added: 1, updated: 1, removed: 1, complete: true });
  expect(asked.sort()).toEqual(['/0', '/1', '/new']);
  expect(await index.find('fresh')).toEqual(['/0', '/new']);
  await index.run();
  expect(await index.find('linked')).toContain('/linked');
});

test('beside another run it waits, and is not refused', async () => {
  const { index, share, folder } = await makeShare(memos(1));
  const other = WritableCatalog.open(index.config.indexDir);
  const report = await index.run({ urls: [join(share, '0.txt')], onWait: () => other.close() });
  expect(report).toMatchObject({ added: 1 });
  rmSync(join(share, '0.txt'));
  writeFiles(share, { 'other.txt': 'other' });
  expect(await runCli(['index', 'share/0.txt'], { cwd: folder })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('0 added, 0 updated, 0 unchanged, 1 removed'),
  });
});
