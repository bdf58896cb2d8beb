import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { runIndex } from '../../indexers/run/run-index.js';
import { runJson, startCli, startServer } from '../support/cli.js';
import { tempFolder, writeConfig, writeFiles } from '../support/folders.js';
import { makeShare, TestIndex } from '../support/indexing.js';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });

test('serve follows its config file, however it is saved, and keeps the old one over a mistake', async () => {
  const cwd = tempFolder({ 'share/a.txt': 'memo' });
  const settings = (Access) => ({ IndexedArea: { FilePrefix: 'share', Access } });
  const file = writeConfig(cwd, settings('Everyone'));
  await runJson(['index'], { cwd });
  const server = await startServer({ cwd });
  const found = async () => (await (await fetch(`${server.url}/search?text=memo`)).json()).total;
  expect(await found()).toBe(1);

  writeConfig(cwd, settings('Everyone.'));
  await eventually(async () => expect(await found()).toBe(0));
  await eventually(() => expect(server.output.stderr).toContain('write Everyone'));
  expect(await runJson(['check'], { cwd })).toMatchObject({ ok: true, warnings: [expect.any(String)] });

  writeConfig(cwd, 'IndexedArea: [');
  await eventually(() => expect(server.output.stderr).toContain('The config was not reloaded'));
  expect(await found()).toBe(0);

  writeFileSync(`${file}.new`, stringify(settings('Everyone')));
  renameSync(`${file}.new`, file);
  await eventually(async () => expect(await found()).toBe(1));
  await server.stop();
});

test('a watcher takes up an edited config, and writes nothing while it has a mistake', async () => {
  const cwd = tempFolder({ 'share/a.txt': 'first', 'share/secret.txt': 'second', 'more/b.txt': 'third' });
  const index = await TestIndex.create(`file://${cwd}/`, { IndexedArea: { FilePrefix: 'share' } }, cwd);
  const watcher = startCli(['index', '--watch'], { cwd });
  await eventually(() => expect(watcher.output.stderr).toContain('Watching'));

  writeConfig(cwd, 'IndexedArea: [');
  writeFiles(join(cwd, 'share'), { 'c.txt': 'fourth' });
  await eventually(() => expect(watcher.output.stderr).toContain('until the config is mended'));
  expect(index.urls()).toEqual(['share/a.txt', 'share/secret.txt']);

  writeConfig(cwd, { IndexedArea: [{ FilePrefix: 'share', Exclude: 'secret.txt' }, { FilePrefix: 'more' }] });
  await eventually(() => expect(index.urls()).toEqual(['more/b.txt', 'share/a.txt', 'share/c.txt']));
  expect((await watcher.stop()).status).toBe(0);
});

test('a process that holds an older config than the one that wrote the index is refused', async () => {
  const { index } = await makeShare({ 'a.txt': 'memo', 'secret.txt': 'memo too' });
  const outdated = index.config;
  await index.run();
  await index.configure({ IndexedArea: { FilePrefix: 'share', Exclude: 'secret.txt' } });
  await index.run();
  await expect(runIndex(outdated)).rejects.toMatchObject({ code: 'outdated-config' });
  expect(index.urls()).toEqual(['a.txt']);
});
