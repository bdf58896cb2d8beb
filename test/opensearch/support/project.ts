import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { runJson } from '../../support/cli.js';
import { tempFolder, writeConfig } from '../../support/folders.js';
import { deleteIndex, newIndexName, URLS } from './store.js';

/** The `Engine` section for a new index, which is deleted when the test ends. */
export function newEngine(settings: object = {}) {
  const Index = newIndexName();
  onTestFinished(() => deleteIndex(Index));
  return { OpenSearch: { Url: URLS, Index, Replicas: 0, ...settings } };
}

/** One machine's folder, with a config and so a catalog of its own. */
export function machine(settings: object) {
  const cwd = tempFolder();
  writeConfig(cwd, settings);
  return {
    cwd,
    indexDir: join(cwd, 'workindex'),
    index: (...args: string[]) => runJson(['index', ...args], { cwd }),
    /** The last segments of the URLs found, sorted. */
    async find(query: string): Promise<string[]> {
      const { results } = await runJson(['search', query, '--copies', 'all'], { cwd });
      return results.map(({ url }) => url.split('/').at(-1)).sort();
    },
  };
}
