import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/core/package.js';
import { sendAll } from '../../src/engine/opensearch/client/bulk.js';
import { Cluster } from '../../src/engine/opensearch/client/cluster.js';
import { refresh } from '../../src/engine/opensearch/client/requests.js';
import { idOf } from '../../src/engine/opensearch/layout/stored.js';
import { rebuildIndex } from '../../src/engine/opensearch/rebuild.js';
import { unrestricted } from '../../src/engine/principal.js';
import { EVERYTHING, page, SITE, WHOLE_SITE, word } from '../engine/contract/builders.js';
import { TestIndex } from '../engine/contract/harness.js';
import { runJson } from '../support/cli.js';
import { tempFolder, writeConfig } from '../support/folders.js';
import { administer, newEngine } from './support/engine-settings.js';
import { startGateway } from './support/gateway.js';
import { machine } from './support/project.js';
import { createOpenSearchStore } from './support/store.js';

const smallIndex = () => TestIndex.forTest(createOpenSearchStore, [page('a', 'train'), page('b', 'trains')]);
const indexesOf = async (alias: string) => Object.keys(await administer('GET', `/${alias}-v*/_alias`));

/** Makes the index look as if another version had written it. */
async function renameVersion(alias: string, version: string): Promise<void> {
  const [name] = await indexesOf(alias);
  const renamed = `${alias}-v${version}-1`;
  await administer('PUT', `/${name}/_block/write`);
  await administer('POST', `/${name}/_clone/${renamed}`, { settings: { number_of_replicas: 0 } });
  await administer('GET', `/_cluster/health/${renamed}?wait_for_status=green`);
  const actions = [{ add: { index: renamed, alias } }, { remove_index: { index: name } }];
  await administer('POST', '/_aliases', { actions });
}

test("a rebuild keeps every indexer's documents and takes the new number of shards", async () => {
  const IndexedArea = ['a', 'b'].map((Name) => ({
    Name,
    FilePrefix: tempFolder({ [`${Name}.txt`]: 'train' }),
  }));
  const Engine = newEngine();
  const [first, second] = [machine({ IndexedArea, Engine }), machine({ IndexedArea, Engine })];
  await first.index('--area', 'a');
  await second.index('--area', 'b');

  writeConfig(first.cwd, { IndexedArea, Engine: { OpenSearch: { ...Engine.OpenSearch, Shards: 3 } } });
  const { index, documents } = await runJson(['rebuild'], first);
  expect(documents).toBe(2);
  expect(await indexesOf(Engine.OpenSearch.Index)).toEqual([index]);
  expect((await administer('GET', `/${index}/_count`))._shards.total).toBe(3);
  expect(await second.index('--area', 'b')).toMatchObject({ added: 0, updated: 0, unchanged: 1 });
  expect(await second.find('train')).toEqual(['a.txt', 'b.txt']);
});

test('until the swap, searches use the old index and writers are told to wait', async () => {
  const index = await smallIndex();
  await index.link({ a: ['timetable'] });
  const gateway = await startGateway();
  let meanwhile;
  gateway.intercept = async ({ path }) => {
    if (!path.startsWith('/_aliases')) return;
    const removal = index.writer.commit({ batches: [], removedUrls: [page('a', '').url] }, () => {});
    meanwhile = {
      error: await removal.catch((error) => error.code),
      found: await index.found(word('train')),
    };
  };
  await rebuildIndex({ ...index.store.config.openSearch, urls: [gateway.url] });
  expect(meanwhile).toEqual({ error: 'index-rebuilding', found: ['a', 'b'] });

  await index.commit([page('c', 'train')]);
  expect(await index.found(word('train'))).toEqual(['a', 'b', 'c']);
  expect(await index.found(word('timetable', { zone: 'anchor' }))).toEqual(['a']);
});

test('a stopped rebuild leaves the old index writable, and the next one clears up', async () => {
  const index = await smallIndex();
  const { openSearch } = index.store.config;
  await expect(rebuildIndex(openSearch, { signal: AbortSignal.abort(new Error('stop')) })).rejects.toThrow(
    'stop',
  );
  await index.commit([page('c', '')]);
  const report = await rebuildIndex(openSearch);
  expect(await indexesOf(index.store.index)).toEqual([report.index]);
  expect(await index.found(EVERYTHING)).toEqual(['a', 'b', 'c']);
});

describe('an index in layout 1', () => {
  const NAMES = Array.from({ length: 1200 }, (_, n) => `p${1000 + n}`);
  const FIRST = page(NAMES[0], 'Call getUserName in the café', { title: 'Люди', attributes: { tag: ['x'] } });

  /** With what the released version stores and what a migration reads, and none of its search fields. */
  async function oldIndex(settings = {}) {
    const store = await createOpenSearchStore(settings);
    onTestFinished(store.destroy);
    const properties = {
      url: { type: 'keyword' },
      textLength: { type: 'integer' },
      commits: { type: 'long' },
      stamp: { type: 'long' },
    };
    const definition = {
      settings: { number_of_replicas: 0 },
      mappings: { dynamic: false, properties },
      aliases: { [store.index]: {} },
    };
    await administer('PUT', `/${store.index}-v1.1-1`, definition);
    const links = JSON.stringify({ areaPrefix: SITE, count: 1, texts: ['timetable'] });
    const operations = [FIRST, ...NAMES.slice(1).map((name) => page(name, `train ${name}`))].map(
      ({ acl: _acl, ...document }, at) => ({
        id: idOf(document.url),
        source: {
          url: document.url,
          textLength: document.text.length,
          document: JSON.stringify(document),
          links: at === 0 ? links : undefined,
          catalog: 'old',
          area: SITE,
        },
      }),
    );
    const cluster = new Cluster(store.config.openSearch);
    await sendAll(cluster, [...operations, { id: 'old', source: { commits: 3, stamp: 1 } }]);
    await refresh(cluster);
    await cluster.close();
    return store;
  }

  async function expectWhole(store) {
    const engine = await store.openEngine();
    onTestFinished(() => engine.close());
    const searcher = await engine.acquire(unrestricted(WHOLE_SITE));
    const count = async (query) => (await searcher.retrieve({ query, order: 'relevance', limit: 0 })).total;
    expect(await searcher.fetchDocument(FIRST.url)).toEqual(FIRST);
    const queries = [EVERYTHING, word('trains'), word('cafe'), word('timetable', { zone: 'anchor' })];
    expect(await Promise.all(queries.map(count))).toEqual([NAMES.length, NAMES.length - 1, 1, 1]);
    expect(await indexesOf(store.index)).toHaveLength(1);
  }

  test('is migrated by whoever opens it, also by several at once', async () => {
    const store = await oldIndex();
    const [writer] = await Promise.all([store.openWriter(), expectWhole(store), expectWhole(store)]);
    await writer.close();
  });

  test('is migrated whole after a kill, with nothing copied twice', async () => {
    const gateway = await startGateway();
    const store = await oldIndex({ Url: gateway.url });
    const cwd = tempFolder();
    writeConfig(cwd, {
      IndexedArea: { HttpPrefix: SITE },
      Engine: { OpenSearch: { Url: gateway.url, Index: store.index, Replicas: 0 } },
    });
    let copied = 0;
    let child = spawn(process.execPath, [packageFile('dist/src/cli/main.js'), 'search', 'train'], { cwd });
    const progress = child.stderr.toArray();
    gateway.intercept = ({ path, body }) => {
      if (!path.includes('/_bulk')) return undefined;
      if (child && copied > 0) return child.kill('SIGKILL') && 'hang-up';
      copied += body.match(/"textLength"/g)?.length ?? 0;
      return undefined;
    };
    expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
    expect((await progress).join('')).toContain('0 of 1200 documents');
    child = undefined;
    await expectWhole(store);
    expect(copied).toBe(NAMES.length);
  });
});

test('an index of a newer version is refused', async () => {
  const index = await smallIndex();
  await renameVersion(index.store.index, '999.1');
  await expect(index.engine.status()).rejects.toMatchObject({ code: 'newer-index' });
  await expect(index.store.openWriter()).rejects.toMatchObject({ code: 'newer-index' });
  await expect(rebuildIndex(index.store.config.openSearch)).rejects.toMatchObject({ code: 'newer-index' });
});
