import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { checkIndex } from '../../../indexers/upkeep/check.js';
import { ANALYSIS_VERSION } from '../../../src/analysis/tokenizer.js';
import { openCatalog } from '../../../src/catalog/catalog.js';
import { Database } from '../../../src/catalog/database.js';
import { verifySegments } from '../../../src/engine/embedded/maintenance.js';
import { PAGE_SIZE, SEGMENT_FORMAT_VERSION } from '../../../src/engine/embedded/storage/file-format.js';
import type { Files } from '../../support/folders.js';
import { forgeVersions, segmentFiles, withFlippedBit } from '../../support/forgery.js';
import { makeShare, memos } from '../../support/indexing.js';

async function indexed(files: Files) {
  const { index } = await makeShare(files);
  await index.run();
  const { indexDir } = index.config;
  const [file] = segmentFiles(indexDir);
  return { index, indexDir, file, bytes: readFileSync(file) };
}

test('check finds a flip in any byte of a segment, and a cut at any length', async () => {
  const { indexDir, file, bytes } = await indexed(memos(2));
  const catalog = openCatalog(indexDir);
  onTestFinished(() => catalog.close());
  const isFound = (damaged: Uint8Array) => {
    writeFileSync(file, damaged);
    return verifySegments(catalog).problems.some((problem) => problem.startsWith(`${file} is damaged`));
  };
  const offsets = [...bytes.keys()];
  expect(offsets.filter((offset) => !isFound(withFlippedBit(bytes, offset)))).toEqual([]);
  expect(offsets.filter((length) => !isFound(bytes.subarray(0, length)))).toEqual([]);
  expect(isFound(Buffer.concat([bytes, Buffer.of(0)]))).toBe(true);
  expect(isFound(bytes)).toBe(false);
});

test('a search in a damaged segment gives the right answer, or an error that names the file', async () => {
  const words = (first: number) => Array.from({ length: 800 }, (_, n) => `word${first + n}`).join(' ');
  const texts = Array.from({ length: 12 }, (_, n) => [`${n}.txt`, `memo ${words(n * 700)}`]);
  const { index, file, bytes } = await indexed(Object.fromEntries(texts));
  expect(bytes.length).toBeGreaterThan(3 * PAGE_SIZE);
  const right = await index.results('memo word750');

  const flipAndSearch = async (offset: number) => {
    writeFileSync(file, withFlippedBit(bytes, offset));
    await index.results('memo word750').then(
      (results) => expect(results).toEqual(right),
      (error) => expect(error.message).toContain(`${file} is damaged`),
    );
    expect(checkIndex(index.config)?.problems).toHaveLength(1);
  };
  await fc.assert(fc.asyncProperty(fc.noBias(fc.nat(bytes.length - 1)), flipAndSearch), {
    seed: 1,
    numRuns: 40,
  });
});

test('a run that meets damage stops and keeps the file, and a full run repairs it', async () => {
  const { index, file, bytes } = await indexed(memos(3));
  writeFileSync(file, bytes.subarray(1));
  await expect(index.run()).rejects.toThrow(`${file} is damaged`);
  expect(readFileSync(file)).toEqual(bytes.subarray(1));
  await index.run({ full: true });
  expect(await index.find('memo')).toHaveLength(3);
});

test('a repair that is cut short is finished by an ordinary run, link text included', async () => {
  const { index, indexDir } = await indexed({ 'a.html': '<a href="b.html">harbour</a>', 'b.html': 'memo' });
  const right = await index.results('anchor:harbour');
  expect(right).toHaveLength(1);
  for (const file of segmentFiles(indexDir)) rmSync(file);
  await index.run({ full: true, signal: AbortSignal.abort() });
  await index.run();
  expect(await index.results('anchor:harbour')).toEqual(right);
});

test('a flipped bit in the record of deleted documents is an error, and a full run repairs it', async () => {
  const { index, indexDir } = await indexed(memos(3));
  const database = new Database(join(indexDir, 'catalog.sqlite'));
  database.exec("UPDATE segments SET deleted = x'01'");
  database.close();
  await expect(index.find('memo')).rejects.toThrow(/catalog\.sqlite is damaged/);
  await index.run({ full: true });
  expect(await index.find('memo')).toHaveLength(3);
});

test.each([{ format: SEGMENT_FORMAT_VERSION + 1 }, { analysis: ANALYSIS_VERSION + 1 }])(
  'a segment with the newer %o is refused, and the index is left untouched',
  async (versions) => {
    const { index, indexDir, file } = await indexed(memos(3));
    forgeVersions(file, versions);
    const catalog = openCatalog(indexDir);
    onTestFinished(() => catalog.close());
    const rows = (table: string) => catalog.prepare(`SELECT * FROM ${table}`).all();
    const tables = () => ['notes', 'areas', 'urls', 'segments', 'segment_list'].map(rows);
    const state = () => [tables(), segmentFiles(indexDir), readFileSync(file)];
    const before = state();

    const refusal = { code: 'newer-index', message: expect.stringContaining(file) };
    await expect(index.find('memo')).rejects.toMatchObject(refusal);
    await expect(index.run()).rejects.toMatchObject(refusal);
    await expect(index.run({ full: true })).rejects.toMatchObject(refusal);
    expect(() => checkIndex(index.config)).toThrow('Upgrade yserver');
    expect(state()).toEqual(before);
  },
);

test('a run migrates the segments of an older analysis, and reads no document again', async () => {
  const { index, indexDir, file } = await indexed(memos(3));
  forgeVersions(file, { analysis: ANALYSIS_VERSION - 1 });
  expect(await index.run()).toMatchObject({ added: 0, updated: 0 });
  expect(segmentFiles(indexDir)).not.toContain(file);
  expect(await index.find('memo')).toHaveLength(3);
});
