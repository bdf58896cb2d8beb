import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.js';
import { tempFolder, writeConfig, writeFiles } from '../support/folders.js';
import { startSite } from '../support/site.js';
import { administer, deleteIndex, newEngine } from './support/engine-settings.js';
import { machine } from './support/project.js';

function twoAreas() {
  const a = tempFolder({ 'a1.txt': 'night train', 'a2.txt': 'day train' });
  const b = tempFolder({ 'b1.txt': 'freight train', 'b2.txt': 'slow train' });
  const IndexedArea = [
    { Name: 'a', FilePrefix: a },
    { Name: 'b', FilePrefix: b },
  ];
  return { a, b, settings: { IndexedArea, Engine: newEngine() } };
}

test('indexers of different areas share an index, and a searcher needs no local file', async () => {
  const { a, settings } = twoAreas();
  const [first, second, searcher] = [machine(settings), machine(settings), machine(settings)];
  await Promise.all([first.index('--area', 'a'), second.index('--area', 'b')]);
  rmSync(join(a, 'a2.txt'));
  expect(await first.index('--area', 'a', '--full')).toMatchObject({ removed: 1 });
  expect(await second.index('--area', 'b')).toMatchObject({ added: 0, unchanged: 2 });
  expect(await searcher.find('train')).toEqual(['a1.txt', 'b1.txt', 'b2.txt']);
  expect(existsSync(searcher.indexDir)).toBe(false);
});

test('an indexer that hands an area over leaves the new documents of that area alone', async () => {
  const { settings } = twoAreas();
  const [first, second] = [machine(settings), machine(settings)];
  await first.index();
  await second.index('--area', 'b');
  writeConfig(first.cwd, { ...settings, IndexedArea: settings.IndexedArea[0] });
  await first.index();
  expect(await second.find('train')).toEqual(['a1.txt', 'a2.txt', 'b1.txt', 'b2.txt']);
});

test('a copied catalog goes its own way', async () => {
  const { a, b, settings } = twoAreas();
  const [first, second] = [machine(settings), machine(settings)];
  await first.index();
  cpSync(first.indexDir, second.indexDir, { recursive: true });
  writeFiles(a, { 'a3.txt': 'new train' });
  rmSync(join(b, 'b2.txt'));
  await first.index('--area', 'a');
  expect(await second.index('--area', 'b')).toMatchObject({ added: 0, unchanged: 1, removed: 1 });
  expect(await second.find('train')).toEqual(['a1.txt', 'a2.txt', 'a3.txt', 'b1.txt']);
});

test.each([
  ['deleted', deleteIndex],
  [
    'emptied',
    (index) => administer('POST', `/${index}/_delete_by_query?refresh`, { query: { match_all: {} } }),
  ],
])('when the index was %s, the documents are sent again', async (_name, lose) => {
  const { settings } = twoAreas();
  const indexer = machine(settings);
  await indexer.index();
  await lose(settings.Engine.OpenSearch.Index);
  await indexer.index();
  expect(await indexer.find('train')).toHaveLength(4);
});

test('an index that has missed commits gets every document again', async () => {
  const { a, settings } = twoAreas();
  const indexer = machine(settings);
  await indexer.index();
  writeConfig(indexer.cwd, { ...settings, Engine: newEngine() });
  writeFiles(a, { 'a1.txt': 'a sleeper now' });
  await indexer.index();
  writeConfig(indexer.cwd, settings);
  await indexer.index();
  expect(await indexer.find('sleeper')).toEqual(['a1.txt']);
});

test('after a catalog is lost, what vanished meanwhile still leaves the index', async () => {
  const { a, settings } = twoAreas();
  const indexer = machine(settings);
  await indexer.index();
  rmSync(indexer.indexDir, { recursive: true });
  rmSync(join(a, 'a2.txt'));
  await indexer.index('--area', 'a');
  expect(await indexer.find('train')).toEqual(['a1.txt', 'b1.txt', 'b2.txt']);
});

test('an embedded index moves over with its link text, even while its site is down', async () => {
  const site = await startSite({
    '/': '<a href="/leave">отпуск</a>',
    '/leave': '<p>Люди пишут заявления</p>',
  });
  const IndexedArea = { HttpPrefix: site.url(), HttpOptions: { Retries: 0 } };
  const indexer = machine({ IndexedArea });
  await indexer.index();

  site.routes = { '*': { status: 503 } };
  writeConfig(indexer.cwd, { IndexedArea, Engine: newEngine() });
  await runCli(['index'], indexer);
  expect(await indexer.find('человек')).toEqual(['leave']);
  expect(await indexer.find('anchor:отпуск')).toEqual(['leave']);
  expect(readdirSync(join(indexer.indexDir, 'segments'))).toEqual([]);
});

test('going back to the embedded engine shows the documents as they are now', async () => {
  const { a, settings } = twoAreas();
  const embedded = { IndexedArea: settings.IndexedArea };
  const indexer = machine(embedded);
  await indexer.index();
  writeConfig(indexer.cwd, settings);
  writeFiles(a, { 'a1.txt': 'a sleeper now' });
  expect(await indexer.index()).toMatchObject({ added: 0, updated: 1, unchanged: 3 });
  writeConfig(indexer.cwd, embedded);
  await indexer.index();
  expect(await indexer.find('sleeper | day')).toEqual(['a1.txt', 'a2.txt']);
});
