import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { MEGABYTE } from '../core/limits.js';
import { type Database, damagedCatalog } from './database.js';
import { emptyBundle, packBundle, ROWS_PER_BUNDLE, unpackBundle } from './link-bundle.js';
import { pastPrefix } from './url-table.js';

const PAGE_ROWS = 2000;
/** Pages are read by URL and bundled by id, and on a crawled site the two orders differ. */
const CACHED_BYTES = 64 * MEGABYTE;
/** What the objects and the spare room of an unpacked bundle take. */
const BUNDLE_OVERHEAD_BYTES = 16_384;

export interface LinkingPage {
  readonly url: string;
  readonly isDuplicate: boolean;
  readonly outgoing: Uint8Array;
}

type ListedPage = [id: number, url: string, linksHash: number, isDuplicate: 0 | 1];

/** One row of outgoing links a page, under the id of its URL. */
export class LinkTable {
  constructor(private readonly database: Database) {}

  /** Takes new rows by id. `NO_LINKS` deletes one. */
  save(rows: ReadonlyMap<number, Uint8Array>): void {
    const bundles = new Map<number, Uint8Array[]>();
    for (const [id, row] of rows) {
      const bundle = bundles.get(bundleOf(id)) ?? this.#readBundle(bundleOf(id));
      bundle[slotOf(id)] = row;
      bundles.set(bundleOf(id), bundle);
    }
    for (const [number, bundle] of bundles) this.#writeBundle(number, bundle);
  }

  hasPagesIn(area: number): boolean {
    const sql = 'SELECT 1 FROM urls WHERE area = ? AND linksHash NOTNULL LIMIT 1';
    return this.database.value(sql, area) !== undefined;
  }

  /**
   * The pages of an area that have links, by URL, so that nothing depends on the order of a crawl.
   * No links may be saved meanwhile.
   */
  *pagesIn(area: number, prefix: string): Iterable<LinkingPage> {
    const sql = `
      SELECT json_group_array(json_array(id, url, linksHash, state = 'duplicate')) FROM (
        SELECT * FROM urls WHERE url > ? AND url < ? AND +area = ? AND linksHash NOTNULL
        ORDER BY url LIMIT ${PAGE_ROWS}
      )`;
    const rowOf = this.#openReader();
    for (let after = prefix.slice(0, -1); ; ) {
      const json = this.database.value<string>(sql, after, pastPrefix(prefix), area);
      const pages: ListedPage[] = JSON.parse(json ?? '[]');
      for (const [id, url, linksHash, isDuplicate] of pages) {
        yield { url, isDuplicate: isDuplicate === 1, outgoing: rowOf(id, url, linksHash) };
      }
      if (pages.length < PAGE_ROWS) return;
      after = pages[PAGE_ROWS - 1][1];
    }
  }

  verify(): void {
    const sql = 'SELECT id, url, linksHash FROM urls WHERE linksHash NOTNULL ORDER BY id';
    const pages = this.database.prepare<{ id: number; url: string; linksHash: number }>(sql).iterate();
    const rowOf = this.#openReader();
    for (const { id, url, linksHash } of pages) rowOf(id, url, linksHash);
  }

  /** Gives a function that reads the row of a page and holds it against its checksum. */
  #openReader(): (id: number, url: string, linksHash: number) => Uint8Array {
    const bundles = new LRUCache<number, Uint8Array[]>({
      maxSize: CACHED_BYTES,
      sizeCalculation: sizeInCache,
      memoMethod: (number) => this.#readBundle(number),
    });
    return (id, url, linksHash) => {
      const row = bundles.memo(bundleOf(id))[slotOf(id)];
      if (crc32(row) === linksHash) return row;
      throw damagedCatalog(this.database.file, `the checksum of the links of ${url} is wrong`);
    };
  }

  #readBundle(number: number): Uint8Array[] {
    const sql = 'SELECT checksum, rows FROM links WHERE bundle = ?';
    const stored = this.database.prepare<{ checksum: number; rows: Uint8Array }>(sql).get(number);
    if (!stored) return emptyBundle();
    const { checksum, rows } = stored;
    if (rows instanceof Uint8Array && crc32(rows) === checksum) return unpackBundle(rows);
    throw damagedCatalog(this.database.file, 'the checksum of the links of some pages is wrong');
  }

  #writeBundle(number: number, rows: readonly Uint8Array[]): void {
    if (bytesIn(rows) === 0) {
      this.database.prepare('DELETE FROM links WHERE bundle = ?').run(number);
      return;
    }
    const packed = packBundle(rows);
    this.database.prepare('INSERT OR REPLACE INTO links VALUES (?, ?, ?)').run(number, crc32(packed), packed);
  }
}

function bundleOf(id: number): number {
  return Math.floor(id / ROWS_PER_BUNDLE);
}

function slotOf(id: number): number {
  return id % ROWS_PER_BUNDLE;
}

function bytesIn(rows: readonly Uint8Array[]): number {
  return rows.reduce((sum, row) => sum + row.length, 0);
}

/** Even the largest bundle is kept while its pages are read. */
function sizeInCache(rows: readonly Uint8Array[]): number {
  return Math.min(BUNDLE_OVERHEAD_BYTES + bytesIn(rows), CACHED_BYTES);
}
