import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import { openInspector } from '../../indexers/inspect/inspector.js';
import type { Inspector } from '../../indexers/inspect/types.js';
import type { IndexOptions } from '../../indexers/report.js';
import { runIndex } from '../../indexers/run/run-index.js';
import type { UrlState } from '../../src/catalog/url-row.js';
import { openSearcher } from '../../src/search/searcher.js';
import { type Files, makeConfig, tempFolder, writeFiles } from './folders.js';
import { page, type Route, startSite } from './site.js';
import { suiteEngine } from './suite-engine.js';

const MAX_RESULTS = 100;

/** A config and its index, driven in this process. URLs come back without `base`. */
export class TestIndex {
  config!: Config;
  private readonly Engine = suiteEngine.make?.();

  private constructor(
    readonly folder: string,
    private readonly base: string,
  ) {}

  static async create(base: string, settings: object, folder = tempFolder()): Promise<TestIndex> {
    const index = new TestIndex(folder, base);
    await index.configure(settings);
    return index;
  }

  async configure(settings: object): Promise<void> {
    this.config = await makeConfig({ Engine: this.Engine, ...settings }, this.folder);
  }

  run(options?: IndexOptions) {
    return runIndex(this.config, options);
  }

  async results(text: string) {
    const searcher = await openSearcher(this.config);
    try {
      return (await searcher.search({ text, numdoc: MAX_RESULTS, copies: 'all' }, 'all')).results;
    } finally {
      await searcher.close();
    }
  }

  /** The documents with this phrase, in byte order. */
  async find(phrase: string): Promise<string[]> {
    return (await this.results(`+"${phrase}"`)).map(({ url }) => this.shorten(url)).sort();
  }

  urls(state: UrlState = 'indexed'): string[] {
    return this.inspect((inspector) => [...inspector.urls(state)].map((url) => this.shorten(url)));
  }

  explain(path: string) {
    return this.inspect((inspector) => inspector.explain(this.base + path));
  }

  inspect<Result>(look: (inspector: Inspector) => Result): Result {
    const inspector = openInspector(this.config);
    try {
      return look(inspector);
    } finally {
      inspector.close();
    }
  }

  private shorten(url: string): string {
    return url.startsWith(this.base) ? url.slice(this.base.length) : url;
  }
}

/** A folder `share` with these files, and a config beside it with one area for it. */
export async function makeShare(files: Files, area: object = {}, settings: object = {}) {
  const folder = tempFolder();
  const share = join(folder, 'share');
  writeFiles(share, files);
  const config = { IndexedArea: { FilePrefix: 'share', ...area }, ...settings };
  const index = await TestIndex.create(`file://${share}/`, config, folder);
  return { folder, share, index };
}

/** Files `0.txt`, `1.txt` and so on, each with a text of its own and the word `memo`. */
export function memos(count: number, folder = ''): Files {
  return Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`${folder}${n}.txt`, `memo number${n}`]),
  );
}

/** A site with these routes, and a config with one area for all of it. */
export async function makeCrawl(routes: Record<string, Route>, area: object = {}) {
  const site = await startSite(routes);
  const IndexedArea = { HttpPrefix: site.url('/'), HttpOptions: { Retries: 0 }, ...area };
  return { site, index: await TestIndex.create(site.origin, { IndexedArea }) };
}

/** A front page that links to `/0`, `/1` and so on, each with a text of its own and the word `article`. */
export function articles(count: number): Record<string, Route> {
  const paths = Array.from({ length: count }, (_, n) => `/${n}`);
  const pages = paths.map((path, n) => [path, page(`article about ${wordFor(n)}`)]);
  return { '/': page('front', ...paths), ...Object.fromEntries(pages) };
}

/** Pages that differ only in digits look like a trap. */
function wordFor(n: number): string {
  return [...String(n)].map((digit) => 'abcdefghij'[Number(digit)]).join('');
}
