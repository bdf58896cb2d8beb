import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runJson } from '../support/cli.js';
import { tempFolder, writeConfig } from '../support/folders.js';
import { testHiding } from '../support/hiding.js';
import { newEngine } from './support/engine-settings.js';
import { machine } from './support/project.js';

testHiding(() => ({ Engine: newEngine() }));

test('what is hidden stays so through a move to OpenSearch and a rebuild, on a machine with no catalog', async () => {
  const share = tempFolder({ 'a.txt': 'memo one', 'b.txt': 'memo two' });
  const IndexedArea = { FilePrefix: share };
  const indexer = machine({ IndexedArea });
  await indexer.index();
  await runJson(['hide', join(share, 'a.txt')], indexer);

  const settings = { IndexedArea, Engine: newEngine() };
  writeConfig(indexer.cwd, settings);
  await indexer.index();
  await runJson(['rebuild'], indexer);
  expect(await machine(settings).find('memo')).toEqual(['b.txt']);
});

test('what is hidden stays so in another index of the cluster, and back in the embedded engine', async () => {
  const share = tempFolder({ 'a.txt': 'memo one', 'b.txt': 'memo two', 'c.txt': 'memo three' });
  const IndexedArea = { FilePrefix: share };
  const settings = { IndexedArea, Engine: newEngine() };
  const indexer = machine(settings);
  await runJson(['hide', join(share, 'a.txt'), join(share, 'c.txt')], machine(settings));
  await indexer.index();
  await runJson(['hide', join(share, 'b.txt')], indexer);
  await runJson(['hide', '--undo', join(share, 'c.txt')], indexer);
  for (const next of [{ IndexedArea, Engine: newEngine() }, { IndexedArea }]) {
    writeConfig(indexer.cwd, next);
    await indexer.index();
    expect(await indexer.find('memo')).toEqual(['c.txt']);
  }
});

test('what another machine has hidden since the last run follows a change of Index', async () => {
  const share = tempFolder({ 'a.txt': 'memo one', 'b.txt': 'memo two', 'c.txt': 'memo three' });
  const [before, after] = [newEngine(), newEngine()].map((Engine) => ({
    IndexedArea: { FilePrefix: share },
    Engine,
  }));
  const [indexer, server] = [machine(before), machine(before)];
  await indexer.index();
  await runJson(['hide', join(share, 'a.txt')], server);
  writeConfig(indexer.cwd, after);
  await indexer.index();
  expect(await machine(after).find('memo')).toEqual(['b.txt', 'c.txt']);

  // A server that moves later brings along what it has hidden meanwhile.
  mkdirSync(server.indexDir, { recursive: true });
  await runJson(['hide', join(share, 'b.txt')], server);
  writeConfig(server.cwd, after);
  expect(await server.find('memo')).toEqual(['c.txt']);
});
