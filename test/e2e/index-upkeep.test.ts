import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { Database } from '../../src/catalog/database.js';
import { runCli, runJson, startCli } from '../support/cli.js';
import { tempFolder, writeConfig, writeFiles } from '../support/folders.js';
import { articles, makeCrawl, makeShare, memos } from '../support/indexing.js';

const PATIENCE = { timeout: 60_000, interval: 100 };

async function indexedShare() {
  const { index, folder, share } = await makeShare(memos(5));
  await index.run();
  return { index, share, cwd: folder, indexDir: join(folder, 'workindex') };
}

/** An indexer that has committed some pages, and hangs on another. */
async function startHangingIndexer() {
  const { index, site } = await makeCrawl({ ...articles(6), '/5': () => undefined });
  const cwd = index.folder;
  const indexer = startCli(['index', '--json'], { cwd });
  await vi.waitFor(() => expect(index.urls()).toHaveLength(6), PATIENCE);
  Object.assign(site.routes, articles(6));
  return { index, site, cwd, indexer };
}

test('index prints counts, causes and broken links, and urls and explain tell the rest', async () => {
  const { index, site } = await makeCrawl({ '/': '<p>front</p><a href="/lost">x</a>' });
  const cwd = index.folder;
  expect(await runCli(['urls'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('yserver index'),
  });

  const { status, stdout } = await runCli(['index'], { cwd });
  expect(status).toBe(0);
  expect(stdout).toContain('not-found (1)');
  expect(stdout).toContain(`Broken links:\n  ${site.url('/lost')}\n    linked from ${site.url('/')}\n`);
  expect(stdout).toContain('1 added, 0 updated, 0 unchanged, 0 removed, 0 skipped, 1 failed');
  expect(await runJson(['index'], { cwd })).toEqual({
    added: 0,
    updated: 0,
    unchanged: 1,
    removed: 0,
    skipped: 0,
    failed: 1,
  });
  expect((await runCli(['urls', '--state', 'failed'], { cwd })).stdout).toBe(`${site.url('/lost')}\n`);
  expect((await runCli(['explain', site.url('/lost')], { cwd })).stdout).toMatch(
    /State: +failed\n.*Last answer: 404/s,
  );
});

test('a held-back removal exits with 1 and says how to confirm it', async () => {
  const { cwd, share } = await indexedShare();
  for (const name of readdirSync(share)) rmSync(join(share, name));
  const dryRun = await runCli(['index', '--dry-run', '--confirm-removal'], { cwd });
  expect(dryRun.stdout).toContain(`remove\tfile://${share}/0.txt\n`);
  expect(await runCli(['index'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--confirm-removal'),
  });
  expect(await runJson(['index', '--confirm-removal'], { cwd })).toMatchObject({ removed: 5 });
});

test("a second indexer is told who holds the lock, and a dead one's lock blocks nobody", async () => {
  const { cwd, indexer } = await startHangingIndexer();
  const second = await runCli(['index'], { cwd });
  expect(second).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`process ${indexer.child.pid}`),
  });
  await indexer.stop('SIGKILL');
  expect(await runJson(['index'], { cwd })).toMatchObject({ added: 1, unchanged: 6 });
});

test('of indexers that start together on a new index, at least one works, and no document is doubled', async () => {
  const { index, folder } = await makeShare(memos(30));
  const results = await Promise.all([1, 2, 3].map(() => runCli(['index'], { cwd: folder })));
  for (const { stderr } of results.filter(({ status }) => status !== 0))
    expect(stderr).toMatch(/holds the lock .*: process \d+/);
  expect(await index.find('memo')).toHaveLength(30);
  expect(await runJson(['check'], { cwd: folder })).toMatchObject({ ok: true, documents: 30 });
});

test('Ctrl-C ends the run in good order', async () => {
  const { index, indexer } = await startHangingIndexer();
  const { status, stdout, stderr } = await indexer.stop('SIGINT');
  expect(status).toBe(1);
  expect(stderr).toContain('Interrupted');
  expect(JSON.parse(stdout)).toMatchObject({ added: 6, failed: 0 });
  expect(index.urls('queued')).toEqual(['/5']);
});

test('a backup that is taken during a run holds one commit, and the next run on it is incremental', async () => {
  const { index, site, cwd, indexer } = await startHangingIndexer();
  expect(await runJson(['backup', 'copy'], { cwd })).toMatchObject({ documents: 6 });
  expect(await runCli(['backup', 'copy'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not empty'),
  });
  await indexer.stop();

  await index.configure({ IndexDir: 'copy', IndexedArea: { HttpPrefix: site.url('/') } });
  expect(await index.find('article')).toHaveLength(5);
  expect(await runJson(['check'], { cwd })).toMatchObject({ ok: true, documents: 6 });
  expect(await index.run()).toMatchObject({ added: 1, updated: 0, unchanged: 6 });
});

const firstSegment = (indexDir: string) =>
  join(indexDir, 'segments', readdirSync(join(indexDir, 'segments'))[0]);

function flipByte(file: string) {
  const bytes = readFileSync(file);
  bytes[bytes.length >> 1] ^= 1;
  writeFileSync(file, bytes);
}

test.each([
  ['a flipped byte in a segment', firstSegment, flipByte],
  ['a cut segment', firstSegment, (file: string) => truncateSync(file, statSync(file).size - 1)],
  ['a missing segment', firstSegment, (file: string) => rmSync(file)],
  [
    'a cut catalog',
    (indexDir: string) => join(indexDir, 'catalog.sqlite'),
    (file: string) => truncateSync(file, 5000),
  ],
])('check names %s, and index --full repairs it', async (_, pick, damage) => {
  const { index, folder: cwd } = await makeShare(memos(5));
  await runJson(['index'], { cwd });
  const file = pick(join(cwd, 'workindex'));
  damage(file);

  const { status, stderr } = await runCli(['check'], { cwd });
  expect(status).toBe(1);
  expect(stderr).toContain(file);
  expect(stderr).toContain('--full');
  await runJson(['index', '--full'], { cwd });
  expect(await runJson(['check'], { cwd })).toMatchObject({ ok: true });
  expect(await index.find('memo')).toHaveLength(5);
});

test('an index of a newer format is refused and left untouched', async () => {
  const { cwd, indexDir } = await indexedShare();
  const file = join(indexDir, 'catalog.sqlite');
  const database = new Database(file);
  database.exec('PRAGMA user_version = 999; PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
  const contents = () =>
    [file, firstSegment(indexDir), join(indexDir, 'yserver.lock-holder')].map((path) => readFileSync(path));
  const before = contents();

  for (const command of [['index', '--full'], ['search', 'memo'], ['check']]) {
    expect(await runCli(command, { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('newer'),
    });
  }
  expect(contents()).toEqual(before);
});

test("the index is its owner's alone, and other files in IndexDir are never lost", async () => {
  const foreign = { 'data/notes.txt': 'mine', 'data/segments/1.seg': 'mine', 'data/a.tmp': 'mine' };
  const cwd = tempFolder({ ...foreign, 'share/a.txt': 'alpha' });
  writeConfig(cwd, { IndexDir: 'data', IndexedArea: { FilePrefix: 'share' } });
  await runJson(['index'], { cwd });
  await runJson(['index', '--full'], { cwd });

  const paths = readdirSync(join(cwd, 'data'), { recursive: true }).map((name) => `data/${name}`);
  for (const path of Object.keys(foreign)) expect(readFileSync(join(cwd, path), 'utf8')).toBe('mine');
  const ours = paths.filter((path) => !(path in foreign) && path !== 'data/segments');
  expect(ours.length).toBeGreaterThan(1);
  expect(ours.filter((path) => statSync(join(cwd, path)).mode & 0o077)).toEqual([]);
});

test('index --watch follows changes, also in new folders', async () => {
  const { index, folder, share } = await makeShare(memos(3));
  const watcher = startCli(['index', '--watch'], { cwd: folder });
  await vi.waitFor(() => expect(watcher.output.stderr).toContain('Watching'), PATIENCE);

  writeFiles(share, { 'new/a.txt': 'fresh' });
  rmSync(join(share, '0.txt'));
  const waitFor = (urls: string[]) =>
    vi.waitFor(() => expect(index.urls()).toEqual(urls), { ...PATIENCE, timeout: 45_000 });
  await waitFor(['1.txt', '2.txt', 'new/a.txt']);
  writeFiles(share, { 'new/b.txt': 'fresher' });
  await waitFor(['1.txt', '2.txt', 'new/a.txt', 'new/b.txt']);
  expect((await watcher.stop('SIGINT')).status).toBe(0);
});
