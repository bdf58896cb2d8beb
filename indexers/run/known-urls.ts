import type { UrlTable, UrlVersion } from '../../src/catalog/url-table.js';

const MAX_READ_AHEAD = 2048;
/** Reading ahead pays when at least this share of the rows is then asked for. */
const WORTHWHILE_SHARE = 0.25;

/**
 * Looks up the versions of an area's URLs. While they are asked for in byte order, as in a walk, it reads
 * ever further ahead, which is several times quicker than a query for each.
 */
export class KnownUrls {
  /** All rows from `#first` to `#last`. With no `#last`, to the end of the area. */
  #rows = new Map<string, UrlVersion>();
  #first?: string;
  #last?: string;
  #limit = 1;
  #hits = 0;

  constructor(
    private readonly urls: UrlTable,
    private readonly prefix: string,
  ) {}

  get(url: string): UrlVersion | undefined {
    const isRead = this.#first !== undefined && url >= this.#first && url <= (this.#last ?? url);
    if (isRead) this.#hits++;
    else this.#readFrom(url);
    return this.#rows.get(url);
  }

  #readFrom(url: string): void {
    const wasWorthwhile = this.#hits >= this.#limit * WORTHWHILE_SHARE;
    this.#limit = wasWorthwhile ? Math.min(2 * this.#limit, MAX_READ_AHEAD) : Math.max(2, this.#limit / 2);
    const rows = this.urls.versionsFrom(url, this.prefix, this.#limit);
    this.#rows = new Map(rows.map((row) => [row.url, row]));
    this.#first = url;
    this.#last = rows.at(this.#limit - 1)?.url;
    this.#hits = 0;
  }
}
