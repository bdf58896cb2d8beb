import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { writeFiles } from '../../support/folders.js';
import { makeShare, memos } from '../../support/indexing.js';

const YEAR_SECONDS = 365 * 24 * 60 * 60;

afterEach(() => vi.useRealTimers());

function setDate(path: string, yearsFromNow: number) {
  const date = Math.floor(Date.now() / 1000) + yearsFromNow * YEAR_SECONDS;
  utimesSync(path, date, date);
  return date;
}

/** A share whose `.rec` files go through a parser that logs its calls, and fails on the text `bad`. */
async function makeLoggedShare(files: Record<string, string>) {
  const made = await makeShare(files);
  const log = join(made.folder, 'parsed.log');
  const parser = `import { appendFileSync } from 'node:fs';
    export default (bytes, { url }) => {
      appendFileSync(${JSON.stringify(log)}, url.split('/').at(-1) + '\\n');
      const text = Buffer.from(bytes).toString();
      if (text === 'bad') throw new Error('no such record');
      return { text };
    };`;
  writeFiles(made.folder, { 'parser.mjs': parser, 'parsed.log': '' });
  const DocFormat = { MimeType: 'application/x-record', Extensions: ['rec'], Module: './parser.mjs' };
  await made.index.configure({ IndexedArea: { FilePrefix: 'share' }, DocFormat });
  const takeParsed = () => {
    const names = readFileSync(log, 'utf8').split('\n').filter(Boolean);
    writeFileSync(log, '');
    return names.sort();
  };
  return { ...made, takeParsed };
}

test('a second run adds, refreshes and removes', async () => {
  const { index, share } = await makeShare({
    'kept.txt': 'same',
    'edited.txt': 'before',
    'deleted.txt': 'doomed',
  });
  await index.run();
  writeFiles(share, { 'edited.txt': 'after', 'new.txt': 'fresh' });
  rmSync(join(share, 'deleted.txt'));

  expect(await index.run()).toMatchObject({ added: 1, updated: 1, unchanged: 1, removed: 1, complete: true });
  expect(await index.find('after')).toEqual(['edited.txt']);
  expect([...(await index.find('before')), ...(await index.find('doomed'))]).toEqual([]);
  expect(index.explain('deleted.txt').reason).toBe('the file does not exist');
});

test('a moved file is found once, and a file that arrives with an old date is found too', async () => {
  const { index, share } = await makeShare({ 'inbox/lease.txt': 'warehouse lease' });
  await index.run();
  mkdirSync(join(share, 'signed'));
  renameSync(join(share, 'inbox/lease.txt'), join(share, 'signed/lease.txt'));
  writeFiles(share, { 'old.txt': 'ancient' });
  setDate(join(share, 'old.txt'), -10);

  await index.run();
  expect(await index.find('warehouse')).toEqual(['signed/lease.txt']);
  expect(await index.find('ancient')).toEqual(['old.txt']);
});

test('an edit that keeps the size and the date is still noticed', async () => {
  const { index, share } = await makeShare({ 'a.txt': 'north' });
  const date = setDate(join(share, 'a.txt'), -1);
  await index.run();
  writeFiles(share, { 'a.txt': 'south' });
  utimesSync(join(share, 'a.txt'), date, date);

  expect(await index.run()).toMatchObject({ updated: 1 });
  expect(await index.find('south')).toEqual(['a.txt']);
});

test('a clock that jumps, or a date in the future, removes nothing and hides no edit', async () => {
  const { index, share } = await makeShare({ 'a.txt': 'first', 'future.txt': 'prophecy' });
  setDate(join(share, 'future.txt'), 5);
  await index.run();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + YEAR_SECONDS * 1000 });
  expect(await index.run()).toMatchObject({ unchanged: 2, removed: 0 });
  vi.useRealTimers();

  writeFiles(share, { 'a.txt': 'second', 'future.txt': 'fulfilled' });
  expect(await index.run()).toMatchObject({ updated: 2, removed: 0 });
});

test('only changed files are parsed, and one that failed is not parsed again until it changes', async () => {
  const { index, share, takeParsed } = await makeLoggedShare({
    'a.rec': 'alpha',
    'b.rec': 'bravo',
    'ledger.rec': 'bad',
  });
  expect(await index.run()).toMatchObject({ added: 2, failed: 1, complete: true });
  expect(takeParsed()).toEqual(['a.rec', 'b.rec', 'ledger.rec']);
  expect(await index.find('ledger')).toEqual(['ledger.rec']);
  expect(index.explain('ledger.rec').reason).toContain('no such record');

  writeFiles(share, { 'a.rec': 'amended' });
  chmodSync(join(share, 'b.rec'), 0o640);
  expect(await index.run()).toMatchObject({ updated: 1, unchanged: 1, failed: 1 });
  expect(takeParsed()).toEqual(['a.rec']);

  writeFiles(share, { 'ledger.rec': 'mended' });
  expect(await index.run()).toMatchObject({ updated: 1, failed: 0 });
  expect(takeParsed()).toEqual(['ledger.rec']);
});

test('a missing or emptied share removes nothing, and is not parsed again when it returns', async () => {
  const { index, share, takeParsed } = await makeLoggedShare({ 'a.rec': 'alpha', 'sub/b.rec': 'bravo' });
  await index.run();
  takeParsed();

  renameSync(share, `${share}.away`);
  const [missing] = (await index.run()).areas;
  expect(missing).toMatchObject({ status: 'incomplete', removed: 0 });
  expect(missing.problems[0]).toContain(`${share} is unavailable`);

  mkdirSync(share);
  const [empty] = (await index.run()).areas;
  expect(empty).toMatchObject({ status: 'held-back', removed: 0, heldBack: { removals: 2, documents: 2 } });
  expect(empty.problems[0]).toContain('unexpectedly empty');
  expect(await index.find('bravo')).toEqual(['sub/b.rec']);

  renameSync(`${share}.away`, share);
  expect(await index.run()).toMatchObject({ unchanged: 2, failed: 0, complete: true });
  expect(takeParsed()).toEqual([]);
  expect(index.urls('failed')).toEqual([]);
});

test('the loss of more than half of 20 documents waits for confirmation, and additions go on', async () => {
  const { index, share } = await makeShare({ ...memos(9), ...memos(11, 'old/') });
  await index.run();
  rmSync(join(share, 'old'), { recursive: true });
  writeFiles(share, { 'new.txt': 'fresh' });

  expect(await index.run()).toMatchObject({ added: 1, removed: 0, complete: false });
  expect(await index.find('memo')).toHaveLength(20);
  expect(index.explain('old/1.txt').reason).toContain('held back');
  expect(await index.run({ confirmRemoval: true })).toMatchObject({ removed: 11, complete: true });
  expect(await index.find('memo')).toHaveLength(9);
});

test.each([
  { kept: 10, lost: 10 },
  { kept: 1, lost: 18 },
])('the loss of $lost documents beside $kept needs no confirmation', async ({ kept, lost }) => {
  const { index, share } = await makeShare({ ...memos(kept), ...memos(lost, 'old/') });
  await index.run();
  rmSync(join(share, 'old'), { recursive: true });
  expect(await index.run()).toMatchObject({ removed: lost, complete: true });
});

test('a file that is deleted or rewritten between listing and reading does not stop the run', async () => {
  const { index, share } = await makeShare({
    'a.txt': 'gone soon',
    'b.txt': 'a long first draft',
    'z/c.txt': 'calm',
  });
  // The worker has not started yet when the walk comes to the last folder.
  const onFolder = (path: string | Buffer) => {
    if (!path.toString().endsWith('/z')) return;
    rmSync(join(share, 'a.txt'));
    writeFiles(share, { 'b.txt': 'half' });
  };
  expect(await index.run({ onFolder })).toMatchObject({ added: 2, complete: true });
  writeFiles(share, { 'b.txt': 'half and the rest' });
  await index.run();
  expect(await index.find('the rest')).toEqual(['b.txt']);
  expect(index.urls()).toEqual(['b.txt', 'z/c.txt']);
});

test.each([
  ['New', { added: 1, updated: 0, removed: 0 }],
  ['All', { added: 1, updated: 2, removed: 1 }],
  ['Keep', { added: 0, updated: 0, removed: 0 }],
])('Update: %s', async (Update, counts) => {
  const { index, share } = await makeShare({
    'kept.txt': 'same',
    'edited.txt': 'before',
    'deleted.txt': 'doomed',
  });
  await index.run();
  writeFiles(share, { 'edited.txt': 'after', 'new.txt': 'fresh' });
  rmSync(join(share, 'deleted.txt'));
  await index.configure({ IndexedArea: { FilePrefix: 'share', Update } });

  expect(await index.run()).toMatchObject({ ...counts, complete: true });
  expect(await index.find('before')).toEqual(Update === 'All' ? [] : ['edited.txt']);
  expect(await index.find('doomed')).toEqual(Update === 'All' ? [] : ['deleted.txt']);
});

test('a dry run lists what would change, and changes nothing', async () => {
  const { index, share } = await makeShare({
    'kept.txt': 'same',
    'edited.txt': 'before',
    'deleted.txt': 'doomed',
  });
  await index.run();
  writeFiles(share, { 'edited.txt': 'after', 'new.txt': 'fresh', 'photo.raw': 'pixels' });
  rmSync(join(share, 'deleted.txt'));

  const changes: string[] = [];
  await index.run({
    dryRun: true,
    onChange: ({ action, url }) => changes.push(`${action} ${url.split('/').at(-1)}`),
  });
  expect(changes.sort()).toEqual(['add new.txt', 'add photo.raw', 'remove deleted.txt', 'update edited.txt']);
  expect(await index.find('doomed')).toEqual(['deleted.txt']);
  expect(await index.run()).toMatchObject({ added: 2, updated: 1, removed: 1 });
});

test('in a folder of thousands of files, a second run reads only the changed ones', async () => {
  const { index, share } = await makeShare(memos(4500));
  expect(await index.run()).toMatchObject({ added: 4500 });
  writeFiles(share, Object.fromEntries(Object.keys(memos(10)).map((name) => [name, 'edited'])));
  rmSync(join(share, '4000.txt'));
  expect(await index.run()).toMatchObject({ added: 0, updated: 10, removed: 1, unchanged: 4489 });
  expect(await index.find('edited')).toHaveLength(10);
});
