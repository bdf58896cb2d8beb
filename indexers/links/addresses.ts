import type { UrlTable } from '../../src/catalog/url-table.js';
import { linkKey } from './link-row.js';

const MAX_ALIAS_HOPS = 5;
const INDEX_PAGES = ['index.html', 'index.htm'];
const INDEX_PAGE = /(?<=\/)index\.html?$/;

export interface LinkedDocument {
  readonly id: number;
  readonly url: string;
}

/** A link counts for a document also when it leads to a redirect, to a duplicate, or to the folder of an index page. */
export class Addresses {
  readonly #hasAliases: boolean;

  constructor(
    private readonly urls: UrlTable,
    private readonly area: number,
  ) {
    this.#hasAliases = urls.hasAliases(area);
  }

  /** The keys of all the addresses that lead to a document, its own first. */
  keysOf({ id, url }: LinkedDocument): number[] {
    const folder = folderServing(url);
    const found = new Set(folder && this.documentAt(folder)?.id === id ? [url, folder] : [url]);
    let targets = this.#hasAliases ? [...found] : [];
    for (let hops = 0; hops < MAX_ALIAS_HOPS && targets.length > 0; hops++) {
      targets = targets.flatMap((target) => this.urls.aliasesOf(this.area, target));
      for (const alias of targets) found.add(alias);
    }
    return [...found].map(linkKey);
  }

  documentAt(address: string): LinkedDocument | undefined {
    let url = address;
    for (let hops = 0; hops <= MAX_ALIAS_HOPS; hops++) {
      const row = this.urls.get(url);
      if (row && row.area !== this.area) return undefined;
      if (row?.searchable) return row;
      if (!row?.target) return url.endsWith('/') ? this.#indexPageOf(url) : undefined;
      url = row.target;
    }
    return undefined;
  }

  #indexPageOf(folder: string): LinkedDocument | undefined {
    return INDEX_PAGES.map((name) => this.urls.get(folder + name)).find((row) => row?.searchable);
  }
}

/** The folder under which a web server also shows this page, if it is an index page. */
export function folderServing(url: string): string | undefined {
  const name = url.search(INDEX_PAGE);
  return name < 0 ? undefined : url.slice(0, name);
}
