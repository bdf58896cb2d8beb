import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runIndex } from '../../indexers/run/run-index.js';
import { watchIndex } from '../../indexers/run/watch.js';
import { backUp } from '../../indexers/upkeep/backup.js';
import { openSearcher } from '../../src/search/searcher.js';
import { downloadedModel } from '../../src/semantic/model/download.js';
import { DEFAULT_MODEL } from '../../src/semantic/model/model.js';
import { html, SHARE, serveIntranet } from '../http/intranet.js';
import { runCli, runJson, startCli } from '../support/cli.js';
import { startEmbeddingsServer } from '../support/embeddings-server.js';
import { makeConfig, tempFolder } from '../support/folders.js';

const FILES = { 'share/fire.html': html('Fire drill', '<p>Leave the building by the stairs.</p>') };
const TOKEN = 'the-key-of-the-embeddings-server';
const SOON = { timeout: 30_000, interval: 200 };

test.each([503, 'hang'])(
  'with a model that fails (%s), search goes by words, and health and the admin say so',
  async (fault) => {
    const model = await startEmbeddingsServer();
    const { get, admin } = await serveIntranet(FILES, { Semantic: { Url: model.url, Token: TOKEN } });
    const totalOf = async (text: string) => (await get('/search', { text })).json().total;
    expect(await totalOf('пожар')).toBe(1);
    expect([...model.authorizations]).toEqual([`Bearer ${TOKEN}`]);

    model.fault = () => fault;
    expect([await totalOf('пожар'), await totalOf('stairs')]).toEqual([0, 1]);
    const health = await get('/healthz');
    expect([health.status, health.json()]).toEqual([200, { status: 'degraded', semantic: 'unavailable' }]);
    const page = (await get('/admin', {}, admin)).text;
    expect(page).toContain('Search by meaning is not working');
    expect(page).not.toMatch(new RegExp(`${TOKEN}|пожар`));

    model.fault = () => undefined;
    await expect.poll(async () => (await get('/healthz')).json(), SOON).toEqual({ status: 'ok' });
    expect(await totalOf('пожар')).toBe(1);
  },
);

test('words are searchable and other runs go on while it embeds, and after a kill it resumes', async () => {
  const model = await startEmbeddingsServer();
  const notes = Array.from({ length: 500 }, (_, index) => [
    `share/${index}.html`,
    html('Note', `<p>Memo number ${index}`),
  ]);
  const settings = { IndexedArea: SHARE, Semantic: { Url: model.url } };
  const cwd = tempFolder({ ...Object.fromEntries(notes), 'server.config.yml': JSON.stringify(settings) });
  const memos = () => model.texts.filter((text) => text.startsWith('Memo')).length;
  model.fault = () => (memos() >= 250 ? 'hang' : undefined);
  const first = startCli(['index'], { cwd });
  await expect.poll(memos, SOON).toBeGreaterThanOrEqual(250);
  expect((await runJson(['search', 'memo', '--no-semantic'], { cwd })).total).toBe(500);
  expect((await runIndex(await makeConfig({ IndexedArea: SHARE }, cwd))).unchanged).toBe(500);
  await first.stop('SIGKILL');

  model.fault = () => undefined;
  writeFileSync(join(cwd, 'server.config.yml'), JSON.stringify(settings));
  const second = await runCli(['index'], { cwd });
  expect(second.status).toBe(0);
  expect(second.stdout).toContain('Passages embedded: 301.');
});

test('a watcher follows its folder while it embeds, and reports what stops the embedding', async () => {
  const model = await startEmbeddingsServer();
  const folder = tempFolder(FILES);
  const config = await makeConfig({ IndexedArea: SHARE, Semantic: { Url: model.url } }, folder);
  const stopper = new AbortController();
  const reports = watchIndex(config, { signal: stopper.signal })[Symbol.asyncIterator]();
  onTestFinished(async () => {
    stopper.abort();
    await reports.return?.();
  });
  let hasHung = false;
  model.fault = () => {
    hasHung = true;
    return 'hang';
  };
  const first = reports.next();
  await expect.poll(() => hasHung, SOON).toBe(true);
  writeFileSync(join(folder, 'share/new.txt'), 'A new memo');
  expect((await first).value).toMatchObject({ added: 1 });
  expect((await reports.next()).value).toMatchObject({ added: 1, unchanged: 1 });

  const other = await startEmbeddingsServer();
  other.fault = () => 400;
  await makeConfig({ IndexedArea: SHARE, Semantic: { Url: other.url } }, folder);
  const nextProblems = async () => (await reports.next()).value.embedding?.problems;
  await expect.poll(nextProblems, SOON).toEqual([expect.stringContaining('answered 400')]);
});

test('search on the command line says when meaning has failed, and asks the model only if it needs it', async () => {
  const model = await startEmbeddingsServer();
  const cwd = tempFolder(FILES);
  await runIndex(await makeConfig({ IndexedArea: SHARE, Semantic: { Url: model.url } }, cwd));
  let requests = 0;
  model.fault = () => {
    requests++;
    return 503;
  };
  expect(await runCli(['search', '"fire drill"'], { cwd })).toMatchObject({ status: 0, stderr: '' });
  expect(requests).toBe(0);
  expect(await runCli(['search', 'пожар'], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/by words alone.*answered 503/),
  });
});

test('a backup holds the vectors, and a full run mends damaged ones', async () => {
  const model = await startEmbeddingsServer();
  const folder = tempFolder(FILES);
  const settings = { IndexedArea: SHARE, Semantic: { Url: model.url } };
  const config = await makeConfig(settings, folder);
  async function search(searched = config) {
    const searcher = await openSearcher(searched);
    onTestFinished(() => searcher.close());
    return [(await searcher.search({ text: 'пожар' })).total, await searcher.semanticProblem()];
  }
  await runIndex(config);
  await backUp(config, join(folder, 'copy'));
  rmSync(join(config.indexDir, 'semantic'), { recursive: true });
  mkdirSync(join(config.indexDir, 'semantic'));
  writeFileSync(join(config.indexDir, 'semantic/vectors.sqlite'), 'not a database'.repeat(1000));
  expect(await search()).toEqual([0, expect.stringMatching(/vectors.sqlite is damaged.*--full/)]);
  expect((await runIndex(config)).complete).toBe(false);
  expect((await runIndex(config, { full: true })).complete).toBe(true);
  expect(await search()).toEqual([1, undefined]);
  expect(await search(await makeConfig({ ...settings, IndexDir: 'copy' }, folder))).toEqual([1, undefined]);
});

test('a run embeds what older vectors lack, though no document has changed since the last run', async () => {
  const model = await startEmbeddingsServer();
  const folder = tempFolder(FILES);
  const config = await makeConfig({ IndexedArea: SHARE, Semantic: { Url: model.url } }, folder);
  const [vectors, older] = [join(config.indexDir, 'semantic/vectors.sqlite'), join(folder, 'older')];
  const embedded = async () => (await runIndex(config)).embedding.documents;
  expect(await embedded()).toBe(1);
  await backUp(config, older);
  writeFileSync(join(folder, 'share/new.txt'), 'A new memo');
  expect([await embedded(), await embedded()]).toEqual([1, 0]);
  for (const suffix of ['-wal', '-shm']) rmSync(vectors + suffix, { force: true });
  renameSync(join(older, 'semantic/vectors.sqlite'), vectors);
  expect([await embedded(), await embedded()]).toEqual([1, 0]);
});

test('without Semantic, nothing of it is on disk', async () => {
  const config = await makeConfig({ IndexedArea: SHARE, Semantic: false }, tempFolder(FILES));
  expect((await runIndex(config)).embedding).toBeUndefined();
  expect(existsSync(join(config.indexDir, 'semantic'))).toBe(false);
});

async function startHub(weights: string) {
  const requests: string[] = [];
  const sha256 = createHash('sha256').update('weights').digest('hex');
  const siblings = [
    { rfilename: 'config.json' },
    { rfilename: 'model.safetensors', lfs: { sha256 } },
    { rfilename: '../x' },
  ];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    if (url.startsWith('/api/')) response.end(JSON.stringify({ sha: 'abc123', siblings }));
    else response.end(url.endsWith('.safetensors') ? weights : '{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${server.address().port}`);
  vi.stubEnv('no_proxy', '*');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
  });
  return requests;
}

test('a model is downloaded once, at one revision, with progress', async () => {
  const requests = await startHub('weights');
  const models = tempFolder();
  const onProgress = vi.fn();
  const folder = await downloadedModel('team/small', models, { onProgress });
  expect(readFileSync(join(folder, 'model.safetensors'), 'utf8')).toBe('weights');
  expect(onProgress).toHaveBeenLastCalledWith({ file: 'model.safetensors', bytes: 7, totalBytes: 7 });
  expect(await downloadedModel('team/small', models, {})).toBe(folder);
  expect(requests.slice(1)).toEqual([
    '/team/small/resolve/abc123/config.json',
    '/team/small/resolve/abc123/model.safetensors',
  ]);
});

test.each(['team/small', DEFAULT_MODEL])(
  'a download of %s with a wrong checksum leaves nothing',
  async (name) => {
    await startHub('tampered');
    const models = tempFolder();
    await expect(downloadedModel(name, models, {})).rejects.toThrow(/wrong checksum.*Semantic\.Model/);
    expect(readdirSync(models)).toEqual([]);
  },
);
