import { loadConfig } from '../../config/load.js';
import { openInspector } from '../../indexers/inspect/inspector.js';
import { readableUrl, targetOf } from '../../src/core/url.js';
import { openSearcher } from '../../src/search/searcher.js';
import { runCli } from './cli.js';
import { type Files, tempFolder, writeConfig } from './folders.js';

const pathOf = (url: string) => readableUrl(targetOf(url));

/** A config with these areas. `index` runs the built CLI; the rest looks at what it has left. */
export function crawlerFor(areas: object | object[], settings: object = {}, files: Files = {}) {
  const cwd = tempFolder(files);
  const file = writeConfig(cwd, { IndexedArea: areas, ...settings });

  async function inspect(look) {
    const inspector = openInspector(await loadConfig(file));
    try {
      return look(inspector);
    } finally {
      inspector.close();
    }
  }

  return {
    cwd,
    /** `report` is all that the command has printed. */
    async index(...args: string[]) {
      const { status, stdout, stderr } = await runCli(['index', ...args], { cwd });
      return { status, report: stdout + stderr };
    },
    /** Decoded paths, sorted. */
    paths: (state = 'indexed') => inspect((inspector) => [...inspector.urls(state)].map(pathOf).sort()),
    explain: (url: string) => inspect((inspector) => inspector.explain(url)),
    /** The decoded paths of the pages that have this very word, sorted. */
    async find(word: string) {
      const searcher = await openSearcher(await loadConfig(file));
      try {
        const { results } = await searcher.search({ text: `+${word}`, numdoc: 100, copies: 'all' }, 'all');
        return results.map(({ url }) => pathOf(url)).sort();
      } finally {
        await searcher.close();
      }
    },
  };
}
