import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { loadConfig } from '../../config/load.js';
import { checkIndex } from '../../indexers/upkeep/check.js';
import { packageFile } from '../../src/core/package.js';
import { readEmbeddedIndex } from '../../src/engine/embedded/export.js';
import { runJson } from './cli.js';
import { tempFolder } from './folders.js';
import { segmentFiles } from './forgery.js';

const FIXTURE = packageFile('test/fixtures/format-2');

function contentsOf(indexDir: string) {
  const index = readEmbeddedIndex(indexDir);
  const byId = (first, second) => first.id - second.id;
  const contents = {
    documents: [...index.documents()].sort(byId),
    links: [...index.incomingLinks()].sort(byId),
  };
  index.close();
  return contents;
}

/** A folder with a config and a copy of the index of format 2. Nothing serves its site. */
export async function copyOldIndex() {
  const cwd = tempFolder();
  const indexDir = join(cwd, 'index');
  cpSync(join(FIXTURE, 'index'), indexDir, { recursive: true });
  const { area } = JSON.parse(readFileSync(join(FIXTURE, 'site.json'), 'utf8'));
  writeFileSync(join(cwd, 'server.config.yml'), JSON.stringify({ IndexDir: indexDir, IndexedArea: [area] }));
  const config = await loadConfig(join(cwd, 'server.config.yml'));
  const before = contentsOf(indexDir);
  const oldFiles = segmentFiles(indexDir);

  /** A search finishes any migration that is left. After it, all is there, once, in new files. */
  async function expectWhole() {
    const { results } = await runJson(['search', 'anchor:holidays заявление'], { cwd });
    expect(results.map(({ url }) => url)).toEqual([`${area.HttpPrefix}leave`]);
    expect(contentsOf(indexDir)).toEqual(before);
    expect(checkIndex(config)).toMatchObject({ problems: [], documents: 4 });
  }
  return { cwd, indexDir, config, oldFiles, expectWhole };
}
