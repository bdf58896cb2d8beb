import { existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { segmentFiles, withFlippedBit } from '../../support/forgery.js';
import { EVERYTHING, page, phrase, urlOf, word } from '../contract/builders.js';
import { TestIndex } from '../contract/harness.js';
import { createEmbeddedStore } from '../embedded-store.js';

const TEXTS = ['Annual reports are due.', 'The annual report. Годовые отчёты сданы.', 'Отчёт о reporting'];
/** This many small segments make a merge. */
const TIER = 8;

const numbered = (n: number) =>
  page(`${n}`, `${TEXTS[n % TEXTS.length]} ${'filler '.repeat(n)}`, {
    title: `Title ${n}`,
    modified: n % 2 === 0 ? n * 1e9 : undefined,
    attributes: { floor: [`${n % 4}`] },
  });
const range = (count: number) => Array.from({ length: count }, (_, n) => numbered(n));

async function open() {
  const store = createEmbeddedStore();
  return { index: await TestIndex.forTest(() => store), files: () => segmentFiles(store.indexDir) };
}

/** The merge has begun when this resolves, and its thread has not yet read anything. */
async function startMerge(index: TestIndex): Promise<void> {
  for (const document of range(TIER)) await index.commit([document]);
}

test('a merged segment answers as one that was written at once', async () => {
  const { index, files } = await open();
  for (const document of range(TIER))
    await index.commit([document, page('gone', `obsolete ${document.title}`)]);
  await index.commit([], ['gone']);
  await index.writer.finish();
  expect(files().length).toBeLessThan(TIER);

  const whole = await TestIndex.forTest(createEmbeddedStore, range(TIER));
  for (const query of [
    word('report'),
    word('отчет'),
    phrase('annual report'),
    word('obsolete'),
    EVERYTHING,
  ]) {
    expect((await index.search(query)).hits).toEqual((await whole.search(query)).hits);
  }
  for (const { url } of range(TIER)) {
    expect(await index.fetchDocument(url)).toEqual(await whole.fetchDocument(url));
  }
});

test('documents that are replaced or removed during a merge do not come back with it', async () => {
  const { index, files } = await open();
  await index.commit(range(10));
  const replacement = await index.flush([page('4', 'rewritten')]);
  await index.commit([], ['0', '1', '2', '3']);
  await index.writer.commit({ batches: [replacement], removedUrls: [urlOf('5')] }, () => {});
  await index.writer.finish();
  expect(await index.found(word('filler'))).toEqual(['6', '7', '8', '9']);
  expect(await index.found(EVERYTHING)).toEqual(['4', '6', '7', '8', '9']);
  expect(files()).toHaveLength(2);
});

test('ACLs, and those that change before and during a merge, come through it', async () => {
  const { index } = await open();
  const update = (acls) => {
    const aclUpdates = Object.entries<string>(acls).map(([name, acl]) => ({ url: urlOf(name), acl }));
    return index.writer.commit({ batches: [], removedUrls: [], aclUpdates }, () => {});
  };
  await index.commit(range(10).map((document) => ({ ...document, acl: 'staff' })));
  await update({ 4: 'before', 5: 'before', unknown: 'none' });
  await index.commit([], ['0', '1', '2', '3']);
  await update({ 5: 'staff', 6: 'during' });
  await index.writer.finish();
  const aclOf = async (name) => (await index.fetchDocument(urlOf(name))).acl;
  expect(await Promise.all([...'4567'].map(aclOf))).toEqual(['before', 'staff', 'during', 'staff']);
});

test('a merge whose source is removed under it is no error', async () => {
  const { index, files } = await open();
  await startMerge(index);
  await index.commit([], ['0', '1']);
  await index.writer.finish();
  expect(await index.found(EVERYTHING)).toEqual(['2', '3', '4', '5', '6', '7']);
  expect(files().length).toBeLessThanOrEqual(6);
});

test('closing in mid-merge keeps every document and leaves no file behind', async () => {
  const { index, files } = await open();
  await startMerge(index);
  await index.writer.close();
  expect(files()).toHaveLength(TIER);
  expect(await index.found(EVERYTHING)).toHaveLength(TIER);
});

test('a merge never copies damage under a new checksum', async () => {
  const { index, files } = await open();
  // So many that the first page holds only stored text, which nothing but the merge reads.
  await index.commit(range(100));
  const [file] = files();
  writeFileSync(file, withFlippedBit(readFileSync(file), 0));
  await index.commit(
    [],
    Array.from({ length: 40 }, (_, index) => String(99 - index)),
  );
  await expect(index.writer.finish()).rejects.toThrow(`${file} is damaged`);
  expect(files()).toEqual([file]);
});

test.runIf(existsSync('/proc'))('a reader that gets no calls lets go of merged files', async () => {
  const { index, files } = await open();
  await index.commit(range(10));
  const [file] = files();
  const isOpen = () =>
    readdirSync('/proc/self/fd')
      .map((descriptor) => `/proc/self/fd/${descriptor}`)
      .some((link) => existsSync(link) && readlinkSync(link).startsWith(file));
  expect(await index.found(EVERYTHING)).toHaveLength(10);
  expect(isOpen()).toBe(true);
  await index.commit(range(10));
  await vi.waitFor(() => expect(isOpen()).toBe(false), { timeout: 60_000, interval: 200 });
});
