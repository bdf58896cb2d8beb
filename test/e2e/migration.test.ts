import { readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { takeWriterLock } from '../../src/catalog/lock.js';
import { openSearcher } from '../../src/index.js';
import { runCli, startCli, startServer } from '../support/cli.js';
import { segmentFiles, withFlippedBit } from '../support/forgery.js';
import { copyOldIndex } from '../support/old-index.js';

test('a search migrates an index of format 2 whole, with no source, says so, and does it once', async () => {
  const { cwd, indexDir, oldFiles, expectWhole } = await copyOldIndex();
  const first = await runCli(['search', 'soup'], { cwd });
  expect(first).toMatchObject({ status: 0, stdout: expect.stringContaining('Canteen') });
  expect(first.stderr).toContain(`Upgrading the index in ${indexDir}: 0%`);
  expect(segmentFiles(indexDir).filter((file) => oldFiles.includes(file))).toEqual([]);
  await expectWhole();
  expect(await runCli(['search', 'soup'], { cwd })).toEqual({ ...first, stderr: '' });
});

test('a server and a program that open it at once both answer', async () => {
  const { cwd, config, expectWhole } = await copyOldIndex();
  const [server, searcher] = await Promise.all([startServer({ cwd }), openSearcher(config)]);
  onTestFinished(() => searcher.close());
  expect((await searcher.search({ text: 'permit' }, 'all')).total).toBe(1);
  expect((await (await fetch(`${server.url}/search?text=permit`)).json()).total).toBe(1);
  await expectWhole();
});

test('a search waits for the writer that holds the lock', async () => {
  const { cwd, indexDir } = await copyOldIndex();
  const lock = takeWriterLock(indexDir);
  const search = startCli(['search', 'soup'], { cwd });
  await expect.poll(() => search.output.stderr, { timeout: 60_000 }).toContain(`process ${process.pid}`);
  lock.release();
  expect(await search.ended).toMatchObject({ status: 0, stdout: expect.stringContaining('Canteen') });
});

test('damage stops a migration with the name of the file, and it goes on once the file is restored', async () => {
  const { cwd, oldFiles, expectWhole } = await copyOldIndex();
  const file = oldFiles.toSorted().at(-1);
  const bytes = readFileSync(file);
  writeFileSync(file, withFlippedBit(bytes, 0));
  const { status, stderr } = await runCli(['search', 'soup'], { cwd });
  expect(status).toBe(1);
  expect(stderr).toContain(`${file} is damaged`);
  writeFileSync(file, bytes);
  await expectWhole();
});
