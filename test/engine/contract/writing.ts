import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { EVERYTHING, page, SITE, urlOf, word } from './builders.js';
import { type CreateStore, TestIndex } from './harness.js';

const linkWord = (form: string) => word(form, { zone: 'anchor' });

export function describeWriting(createStore: CreateStore): void {
  const indexOf = (...documents) => TestIndex.forTest(createStore, documents);

  describe('writing', () => {
    test('before the first run, the index is unavailable', async () => {
      const store = await createStore();
      const engine = await store.openEngine();
      onTestFinished(() => engine.close().then(() => store.destroy()));
      await expect(engine.status()).rejects.toMatchObject({ kind: 'unavailable' });
    });

    test('an open engine sees each commit, under a new revision', async () => {
      const index = await indexOf(page('a', 'train'));
      const before = await index.engine.status();
      expect(before).toMatchObject({ documents: 1, attributeNames: [] });
      expect(await index.engine.status()).toEqual(before);

      await index.commit([page('b', 'train', { attributes: { author: ['Anna'] } })]);
      const after = await index.engine.status();
      expect(after).toMatchObject({ documents: 2, attributeNames: ['author'] });
      expect(after.revision).not.toBe(before.revision);
      expect(await index.found(word('train'))).toEqual(['a', 'b']);
    });

    test('the last document written under a URL wins, in a batch and across batches', async () => {
      const index = await indexOf(page('a', 'first'), page('a', 'second'), page('b', 'first'));
      expect(await index.found(word('second'))).toEqual(['a']);
      const batches = [await index.flush([page('b', 'third')]), await index.flush([page('b', 'fourth')])];
      await index.writer.commit({ batches, removedUrls: [] }, () => {});
      expect(await index.found(word('first'))).toEqual([]);
      expect(await index.found(word('third'))).toEqual([]);
      expect(await index.found(word('fourth'))).toEqual(['b']);
      expect((await index.engine.status()).documents).toBe(2);
    });

    test('removals follow the batches of their commit, and unknown URLs are ignored', async () => {
      const index = await indexOf(page('a', 'train'), page('b', 'train'));
      await index.commit([page('c', 'train')], ['a', 'c', 'unknown']);
      expect(await index.found(EVERYTHING)).toEqual(['b']);
      expect(await index.fetchDocument(urlOf('a'))).toBeUndefined();
      await index.commit([page('a', 'train')]);
      expect(await index.found(EVERYTHING)).toEqual(['a', 'b']);
    });

    test('batches of several writers join in one commit', async () => {
      const index = await indexOf();
      const other = await index.store.openBatchWriter();
      await other.add(page('b', 'train'));
      const batches = [await index.flush([page('a', 'train')]), await other.flush(), await other.flush()];
      await other.close();
      expect(batches.flatMap((batch) => batch.rejected)).toEqual([]);
      expect(index.batchWriter.isFull).toBe(false);
      await index.writer.commit({ batches, removedUrls: [] }, () => {});
      expect(await index.found(word('train'))).toEqual(['a', 'b']);
    });

    test('a commit updates the catalog once, and fails if that fails', async () => {
      const index = await indexOf();
      const updateCatalog = vi.fn();
      await index.writer.commit(
        { batches: [await index.flush([page('a', '')])], removedUrls: [] },
        updateCatalog,
      );
      expect(updateCatalog).toHaveBeenCalledOnce();

      const failing = index.writer.commit({ batches: [], removedUrls: [] }, () => {
        throw new Error('no space left');
      });
      await expect(failing).rejects.toThrow('no space left');
      expect(await index.found(EVERYTHING)).toEqual(['a']);
    });

    test('incoming links outlive a new version of their document', async () => {
      const index = await indexOf(page('a', 'first'));
      await index.link({ a: ['timetable'] });
      await index.commit([page('a', 'second')]);
      expect(await index.found(linkWord('timetable'))).toEqual(['a']);
      expect(await index.fetchDocument(urlOf('a'))).toEqual(page('a', 'second'));
    });

    test("replacing an area's links leaves those of an area inside it", async () => {
      const index = await indexOf(page('a', ''), page('b', ''), page('hr/c', ''));
      await index.link({ a: ['old'], b: ['old'] });
      await index.link({ 'hr/c': ['old'] }, `${SITE}hr/`);
      await index.link({ b: ['new'], unknown: ['new'] });
      expect(await index.found(linkWord('old'))).toEqual(['hr/c']);
      expect(await index.found(linkWord('new'))).toEqual(['b']);
    });

    test('updates of links change only their documents, and the upkeep after many loses none', async () => {
      const names = Array.from({ length: 10 }, (_, n) => `p${n}`);
      const index = await indexOf(...['kept', 'lost', ...names].map((name) => page(name, '')));
      await index.link({ kept: ['old'], lost: ['old'], p0: ['old'] });
      for (const name of names) await index.link({ [name]: ['new', name], lost: [] }, SITE, true);
      await index.writer.finish();
      expect(await index.found(linkWord('old'))).toEqual(['kept']);
      expect(await index.found(linkWord('new'))).toEqual(names);
      expect(await index.found(linkWord('p3'))).toEqual(['p3']);
      await index.link({});
      expect(await index.found(linkWord('new'))).toEqual([]);
    });

    test('an index that matches its catalog is checked without listing it', async () => {
      const index = await indexOf(page('a', ''), page('b', ''));
      const indexedUrls = vi.fn(() => []);
      expect(await index.writer.findMissing({ count: 2, indexedUrls }, { repair: false })).toEqual([]);
      expect(indexedUrls).not.toHaveBeenCalled();
    });

    test.each([false, true])('documents that the index lacks are named (repair: %s)', async (repair) => {
      const index = await indexOf(page('a', ''));
      const expected = { count: 3, indexedUrls: () => ['a', 'b', 'c'].map(urlOf) };
      expect((await index.writer.findMissing(expected, { repair })).sort()).toEqual(['b', 'c'].map(urlOf));
    });

    test('many small commits and the upkeep after them lose nothing', async () => {
      const index = await indexOf();
      const names = Array.from({ length: 25 }, (_, n) => `p${10 + n}`);
      for (const name of names) await index.commit([page(name, 'train'), page('busy', name)]);
      await index.writer.finish();
      expect(await index.found(word('train'))).toEqual(names);
      expect(await index.found(word('p34'))).toEqual(['busy']);
      expect((await index.engine.status()).documents).toBe(names.length + 1);
    });
  });
}
