import { crc32 } from 'node:zlib';
import { MEGABYTE } from '../core/limits.js';
import { AclTable } from './acl-table.js';
import { type Database, damagedCatalog, type SqlValue } from './database.js';
import { emptyBundle, NO_LINKS, packBundle, ROWS_PER_BUNDLE, unpackBundle } from './link-bundle.js';
import { formatOf } from './schema.js';
import type { UrlRow } from './url-row.js';
import { FIRST_FORMAT_WITH_LINKS, pastPrefix } from './url-table.js';

/**
 * Pages are bundled by id, and on a crawled site the order of their URLs is another. So they are read in
 * large rounds, each of which unpacks a bundle once.
 */
const ROUND_PAGES = { first: 2000, most: 100_000 };
const ROUND_BYTES = { wanted: 48 * MEGABYTE, most: 96 * MEGABYTE };

export interface LinkingPage extends Pick<UrlRow, 'url' | 'state' | 'searchable' | 'acl'> {
  readonly outgoing: Uint8Array;
}

type ListedPage = Pick<UrlRow, 'id' | 'url' | 'state' | 'searchable' | 'linksHash'> & { acl: number | null };

/** One row of outgoing links a page, under the id of its URL. */
export class LinkTable {
  readonly #acls: AclTable;
  /** Pages are mostly asked for in the order of their ids. */
  #lastRead?: { readonly number: number; readonly rows: readonly Uint8Array[] };

  constructor(private readonly database: Database) {
    this.#acls = new AclTable(database);
  }

  /** The row must be as it is stored. */
  pageOf({ id, url, state, searchable, acl, linksHash }: UrlRow): LinkingPage {
    const outgoing = linksHash === null ? NO_LINKS : this.#rowOf(id);
    if (linksHash !== null && crc32(outgoing) !== linksHash) throw this.#damage(url);
    return { url, state, searchable, acl, outgoing };
  }

  /** Takes new rows by id. `NO_LINKS` deletes one. */
  save(rows: ReadonlyMap<number, Uint8Array>): void {
    this.#lastRead = undefined;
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

  /** The pages of an area that have links, in the order that is quickest to read. */
  pagesIn(area: number): Iterable<LinkingPage> {
    return this.#pages('id', 0, 'area = ?', area);
  }

  /** The same by URL, so that nothing depends on the order of a crawl. */
  pagesByUrl(area: number, prefix: string): Iterable<LinkingPage> {
    return this.#pages('url', prefix.slice(0, -1), 'url < ? AND +area = ?', pastPrefix(prefix), area);
  }

  verify(): void {
    for (const _page of this.#pages('id', 0, 'TRUE'));
  }

  /** Holds each row against its checksum. No links may be saved meanwhile. */
  *#pages(
    order: 'id' | 'url',
    start: SqlValue,
    condition: string,
    ...values: SqlValue[]
  ): Iterable<LinkingPage> {
    const acl = formatOf(this.database) < FIRST_FORMAT_WITH_LINKS ? 'NULL' : 'acl';
    const sql = `
      SELECT json_group_array(json_object(
        'id', id, 'url', url, 'state', state, 'searchable', searchable, 'acl', ${acl}, 'linksHash', linksHash
      )) FROM (
        SELECT * FROM urls WHERE ${order} > ? AND ${condition} AND linksHash NOTNULL
        ORDER BY ${order} LIMIT ?
      )`;
    let limit = ROUND_PAGES.first;
    for (let after = start; ; ) {
      const pages: ListedPage[] = JSON.parse(
        this.database.value<string>(sql, after, ...values, limit) ?? '[]',
      );
      const rows = this.#rowsOf(pages);
      if (!rows) {
        limit = Math.ceil(pages.length / 2);
        continue;
      }
      for (const [index, { url, state, searchable, acl, linksHash }] of pages.entries()) {
        if (crc32(rows[index]) !== linksHash) throw this.#damage(url);
        yield { url, state, searchable, acl: this.#acls.textOf(acl), outgoing: rows[index] };
      }
      if (pages.length < limit) return;
      after = pages[limit - 1][order];
      limit = Math.min(ROUND_PAGES.most, Math.ceil((limit * ROUND_BYTES.wanted) / bytesIn(rows)));
    }
  }

  /** Undefined if they would take too much memory together. */
  #rowsOf(pages: readonly ListedPage[]): Uint8Array[] | undefined {
    const rows: Uint8Array[] = new Array(pages.length);
    this.#lastRead = undefined;
    let bytes = 0;
    for (const index of [...pages.keys()].sort((first, second) => pages[first].id - pages[second].id)) {
      if (bytes > ROUND_BYTES.most) return undefined;
      // A copy, which lets go of the rest of the bundle.
      rows[index] = Buffer.from(this.#rowOf(pages[index].id));
      bytes += rows[index].length;
    }
    return rows;
  }

  #rowOf(id: number): Uint8Array {
    const number = bundleOf(id);
    if (this.#lastRead?.number !== number) this.#lastRead = { number, rows: this.#readBundle(number) };
    return this.#lastRead.rows[slotOf(id)];
  }

  #damage(pages: string): Error {
    return damagedCatalog(this.database.file, `the checksum of the links of ${pages} is wrong`);
  }

  #readBundle(number: number): Uint8Array[] {
    const sql = 'SELECT checksum, rows FROM links WHERE bundle = ?';
    const stored = this.database.prepare<{ checksum: number; rows: Uint8Array }>(sql).get(number);
    if (!stored) return emptyBundle();
    const { checksum, rows } = stored;
    if (rows instanceof Uint8Array && crc32(rows) === checksum) return unpackBundle(rows);
    throw this.#damage('some pages');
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
