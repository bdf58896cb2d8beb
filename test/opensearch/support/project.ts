import { join } from 'node:path';
import { runJson } from '../../support/cli.js';
import { tempFolder, writeConfig } from '../../support/folders.js';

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
