import { crc32 } from 'node:zlib';
import { caselessPathOf } from '../core/url.js';
import { coveredBeginnings } from '../core/url-prefix.js';
import { AclTable } from './acl-table.js';
import { type Database, damagedCatalog, type SqlValue } from './database.js';
import { formatOf } from './schema.js';
import { HELD_BACK, queuedRow, URL_COLUMNS, URL_STATES, type UrlRow, type UrlState } from './url-row.js';

const PAGE_ROWS = 2000;
export const FIRST_FORMAT_WITH_LINKS = 3;
const STORED_COLUMNS = [...URL_COLUMNS, 'rowChecksum'];
const SAVE = `INSERT OR REPLACE INTO urls (${STORED_COLUMNS}) VALUES (${STORED_COLUMNS.map(() => '?')})`;
/** This column and those after it came with format 3. */
const ACL_COLUMN = URL_COLUMNS.indexOf('acl');

type StoredRow = Omit<UrlRow, 'acl'> & { acl: number | null; readonly rowChecksum: number };

/** What tells whether a URL has to be read. It has a version only if it is indexed and nothing is amiss. */
export interface UrlVersion {
  readonly url: string;
  readonly id: number;
  readonly version: string | null;
  readonly acl: string;
}

/** What is known of each URL. Its listings read a page of rows at a time, so callers may write meanwhile. */
export class UrlTable {
  #lastId?: number;

  readonly acls: AclTable;

  constructor(private readonly database: Database) {
    this.acls = new AclTable(database);
  }

  get(url: string): UrlRow | undefined {
    return this.#select('url = ?', url).at(0);
  }

  byId(id: number): UrlRow | undefined {
    return this.#select('id = ?', id).at(0);
  }

  /** The URLs of the documents whose results link to this address. */
  linkingTo(link: string): string[] {
    if (formatOf(this.database) < FIRST_FORMAT_WITH_LINKS) return [];
    const rows = this.database
      .prepare<{ url: string }>('SELECT url FROM urls WHERE link = ?')
      .all(URL.parse(link)?.href ?? link);
    return rows.map(({ url }) => url);
  }

  /** The same for the links that lie under this prefix, and are not the prefix itself. */
  linkingUnder(prefix: string): string[] {
    if (formatOf(this.database) < FIRST_FORMAT_WITH_LINKS) return [];
    const select = this.database.prepare<{ url: string }>('SELECT url FROM urls WHERE link > ? AND link < ?');
    return coveredBeginnings(URL.parse(prefix)?.href ?? prefix)
      .flatMap((beginning) => select.all(beginning, pastPrefix(beginning)))
      .map(({ url }) => url);
  }

  idOf(url: string): number | undefined {
    return this.database.value<number>('SELECT id FROM urls WHERE url = ?', url);
  }

  /** A row with a new id. It is not saved yet. */
  draft(url: string, area: number): UrlRow {
    this.#lastId ??= this.database.value<number>('SELECT max(id) FROM urls') ?? 0;
    return queuedRow(++this.#lastId, url, area);
  }

  save(row: UrlRow): void {
    const values = valuesOf(row);
    values[ACL_COLUMN] = this.acls.idOf(row.acl);
    this.database.prepare(SAVE).run(...values, checksumOf(values));
  }

  delete(id: number): void {
    this.database.prepare('DELETE FROM urls WHERE id = ?').run(id);
  }

  setLastmod(id: number, lastmod: number): void {
    for (const row of this.#select('id = ? AND lastmod IS NOT ?', id, lastmod))
      this.save({ ...row, lastmod });
  }

  /** In one area, or in all. It counts the entries of two indexes, which is far quicker than reading rows. */
  countSearchable(area?: number): number {
    const sql =
      area === undefined
        ? 'SELECT (SELECT count(*) FROM urls) - (SELECT count(*) FROM urls WHERE NOT searchable)'
        : 'SELECT (SELECT count(*) FROM urls WHERE area = ?1) - (SELECT count(*) FROM urls WHERE +area = ?1 AND NOT searchable)';
    return Number(this.database.value(sql, ...(area === undefined ? [] : [area])));
  }

  /** Documents whose removal or replacement waits for a confirmation. */
  countHeldBack(area: number): number {
    return Number(
      this.database.value('SELECT count(*) FROM urls WHERE area = ? AND cause = ?', area, HELD_BACK),
    );
  }

  hasSearchableUnder(prefix: string): boolean {
    const sql = 'SELECT 1 FROM urls WHERE url > ? AND url < ? AND searchable LIMIT 1';
    return this.database.value(sql, prefix, pastPrefix(prefix)) !== undefined;
  }

  hasAnyIn(area: number): boolean {
    return this.database.value('SELECT 1 FROM urls WHERE area = ? LIMIT 1', area) !== undefined;
  }

  countIn(area: number): number {
    return Number(this.database.value('SELECT count(*) FROM urls WHERE area = ?', area));
  }

  all(): Iterable<UrlRow> {
    return this.#where('TRUE');
  }

  verify(): void {
    for (const _row of this.all());
  }

  searchable(): Iterable<UrlRow> {
    return this.#where('searchable');
  }

  inArea(area: number): Iterable<UrlRow> {
    return this.#where('area = ?', area);
  }

  inState(area: number, state: UrlState): Iterable<UrlRow> {
    return this.#where('area = ? AND state = ?', area, state);
  }

  /** The targets of broken links. */
  notFound(): Iterable<UrlRow> {
    return this.#where("cause = 'not-found'");
  }

  /** Rows that never gave a document and are not expected to: broken links, redirects and skips. */
  deadEnds(area: number): Iterable<UrlRow> {
    const isDeadEnd = "state IN ('skipped', 'redirect') OR cause IN ('not-found', 'redirect-loop')";
    return this.#where(`area = ? AND NOT searchable AND (${isDeadEnd})`, area);
  }

  /** Whether any row stands for another URL. */
  hasAliases(area: number): boolean {
    const sql = 'SELECT 1 FROM urls WHERE area = ? AND target NOTNULL AND NOT searchable LIMIT 1';
    return this.database.value(sql, area) !== undefined;
  }

  /** The URLs that stand for this one. */
  aliasesOf(area: number, target: string): string[] {
    const sql = 'SELECT url FROM urls WHERE area = ? AND target = ? AND NOT searchable';
    const rows = this.database.prepare<{ url: string }>(sql).all(area, target);
    return rows.map(({ url }) => url).sort();
  }

  /** Rows that have never been tried, in the order of their discovery. */
  queuedAfter(area: number, id: number, limit: number): UrlRow[] {
    return this.#select("area = ? AND state = 'queued' AND id > ? ORDER BY id LIMIT ?", area, id, limit);
  }

  /** Rows that an earlier run than this one has tried. */
  triedBefore(area: number, run: number): IterableIterator<UrlRow> {
    const lastId = this.database.value<number>('SELECT max(id) FROM urls') ?? 0;
    return this.#where("area = ? AND run < ? AND state != 'queued' AND id <= ?", area, run, lastId);
  }

  *#where(condition: string, ...values: SqlValue[]): IterableIterator<UrlRow> {
    const nextPage = `${condition} AND id > ? ORDER BY id LIMIT ${PAGE_ROWS}`;
    for (let lastId = 0; ; ) {
      const rows = this.#select(nextPage, ...values, lastId);
      yield* rows;
      if (rows.length < PAGE_ROWS) return;
      lastId = rows[PAGE_ROWS - 1].id;
    }
  }

  /** A damaged row is refused here, before a run can save it again under a new checksum. */
  #select(condition: string, ...values: SqlValue[]): UrlRow[] {
    const rows = this.database.prepare<StoredRow>(`SELECT * FROM urls WHERE ${condition}`).all(...values);
    const damaged = rows.find((row) => checksumOf(valuesOf(row)) !== row.rowChecksum);
    if (damaged)
      throw damagedCatalog(this.database.file, `the checksum of the record of ${damaged.url} is wrong`);
    return rows.map((row) => Object.assign(row, { acl: this.acls.textOf(row.acl) }));
  }

  /** The next URLs under a prefix, in byte order. They travel as JSON, which is several times quicker than rows. */
  versionsFrom(start: string, prefix: string, limit: number): UrlVersion[] {
    const sql = `
      SELECT json_group_array(json_array(url, id, iif(state = 'indexed' AND cause IS NULL, version, NULL), acl))
      FROM (SELECT * FROM urls WHERE url >= ? AND url < ? ORDER BY url LIMIT ?)`;
    const json = this.database.value<string>(sql, start, pastPrefix(prefix), limit);
    const page: [string, number, string | null, number | null][] = JSON.parse(json ?? '[]');
    return page.map(([url, id, version, acl]) => ({ url, id, version, acl: this.acls.textOf(acl) }));
  }

  /** The ids of all rows of an area. */
  *idsIn(area: number): Iterable<number> {
    const sql = `
      SELECT json_group_array(id) FROM (SELECT id FROM urls WHERE area = ? AND id > ? ORDER BY id LIMIT ${PAGE_ROWS})`;
    for (let lastId = 0; ; ) {
      const ids: number[] = JSON.parse(this.database.value<string>(sql, area, lastId) ?? '[]');
      yield* ids;
      if (ids.length < PAGE_ROWS) return;
      lastId = ids[PAGE_ROWS - 1];
    }
  }

  /** The rows whose URLs begin with this text, in byte order. */
  *under(beginning: string): Iterable<UrlRow> {
    const nextPage = `url >= ? AND url < ? ORDER BY url LIMIT ${PAGE_ROWS + 1}`;
    for (let start: string | undefined = beginning; start !== undefined; ) {
      const rows: UrlRow[] = this.#select(nextPage, start, pastPrefix(beginning));
      start = rows.at(PAGE_ROWS)?.url;
      yield* rows.slice(0, PAGE_ROWS);
    }
  }

  /** The documents of an area, in the order of their ids. */
  *documentsIn(area: number): Iterable<Pick<UrlRow, 'id' | 'url'>> {
    const sql = `
      SELECT json_group_array(json_object('id', id, 'url', url))
      FROM (SELECT * FROM urls WHERE area = ? AND searchable AND id > ? ORDER BY id LIMIT ${PAGE_ROWS})`;
    for (let lastId = 0; ; ) {
      const page: Pick<UrlRow, 'id' | 'url'>[] = JSON.parse(
        this.database.value<string>(sql, area, lastId) ?? '[]',
      );
      yield* page;
      if (page.length < PAGE_ROWS) return;
      lastId = page[PAGE_ROWS - 1].id;
    }
  }

  /** In byte order. A document whose last check failed is listed as `failed` too. */
  *urlsIn(state: UrlState): Iterable<string> {
    const sql = `
      SELECT url FROM urls WHERE state = ?1 OR (?1 = 'failed' AND state = 'indexed' AND cause IS NOT NULL)
      ORDER BY url`;
    for (const { url } of this.database.prepare<{ url: string }>(sql).iterate(state)) yield url;
  }

  /** As in `urlsIn`, a document whose last check failed counts as `failed` too. */
  countByState(area: number): Record<UrlState, number> {
    const sql =
      'SELECT state, count(*) AS count, count(cause) AS withCause FROM urls WHERE area = ? GROUP BY state';
    const rows = this.database.prepare<{ state: UrlState; count: number; withCause: number }>(sql).all(area);
    const counts = Object.fromEntries(URL_STATES.map((state) => [state, 0])) as Record<UrlState, number>;
    for (const { state, count, withCause } of rows) {
      counts[state] += count;
      if (state === 'indexed') counts.failed += withCause;
    }
    return counts;
  }

  /** The URLs that end in this file name, in any letter case. */
  withName(name: string): string[] {
    const ending = `/${name}`;
    // LIKE ignores the case of ASCII alone, so there each escaped byte may be any.
    const pattern = `%${ending.replace(/%../g, '___')}`;
    const rows = this.database
      .prepare<{ url: string }>('SELECT url FROM urls WHERE url LIKE ? ORDER BY url')
      .all(pattern);
    return rows.map(({ url }) => url).filter((url) => caselessPathOf(url).endsWith(caselessPathOf(ending)));
  }

  /** Of each cause, `limit` rows after the first `offset`, each with the number of rows that share it. */
  examplesByCause(limit: number, offset = 0): CauseExample[] {
    const sql = `
      SELECT * FROM (
        SELECT url, reason, status, target, cause, kind, count(*) OVER same AS count, row_number() OVER same AS position
        FROM (SELECT *, iif(state IN ('failed', 'indexed'), 'failed', 'skipped') AS kind FROM urls)
        WHERE cause IS NOT NULL
        WINDOW same AS (PARTITION BY kind, cause ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
      ) WHERE position > ? AND position <= ?`;
    return this.database.prepare<CauseExample>(sql).all(offset, offset + limit);
  }

  /** The crawled pages of an area that have this whole text. */
  withText(area: number, textHash: string): UrlRow[] {
    return this.#select('area = ? AND textHash = ?', area, textHash);
  }

  hasDuplicate({ area, id }: UrlRow, textHash: string): boolean {
    const sql = 'SELECT 1 FROM urls WHERE area = ? AND textHash = ? AND id != ? LIMIT 1';
    return this.database.value(sql, area, textHash, id) !== undefined;
  }

  /** The texts for which it has to be decided which page, if any, stands in the index. */
  contestedTexts(area: number): string[] {
    const sql = `
      SELECT textHash FROM urls WHERE area = ? AND textHash IS NOT NULL GROUP BY textHash
      HAVING count(*) > 1 OR max(state = 'duplicate' OR canonical IS NOT NULL)`;
    return this.database
      .prepare<{ textHash: string }>(sql)
      .all(area)
      .map(({ textHash }) => textHash);
  }

  /** The URLs that pages with more than this many different texts name as canonical. */
  canonicalsNamedByOver(area: number, texts: number): string[] {
    const sql = `
      SELECT canonical FROM urls WHERE area = ? AND canonical IS NOT NULL GROUP BY canonical
      HAVING count(DISTINCT textHash) > ?`;
    return this.database
      .prepare<{ canonical: string }>(sql)
      .all(area, texts)
      .map((row) => row.canonical);
  }
}

export interface CauseExample {
  readonly kind: 'failed' | 'skipped';
  readonly cause: string;
  readonly count: number;
  readonly url: string;
  readonly reason: string;
  readonly status: number | null;
  readonly target: string | null;
}

/** URLs in normal form are ASCII, so this sorts after all that begin with the prefix. */
export function pastPrefix(prefix: string): string {
  return `${prefix}\u007f`;
}

/** In the order of `URL_COLUMNS`, and as they are read back: the driver cuts text at a NUL, and SQLite has no NaN. */
function valuesOf(row: UrlRow | StoredRow): SqlValue[] {
  return URL_COLUMNS.map((column) => {
    const value = row[column] ?? null;
    if (typeof value === 'string') return value.includes('\0') ? value.slice(0, value.indexOf('\0')) : value;
    return Number.isNaN(value) ? null : value;
  });
}

/** SQLite notices no damage inside a value. Empty columns of a later format do not count, so a migration rewrites no row. */
function checksumOf(values: readonly SqlValue[]): number {
  const length = Math.max(ACL_COLUMN, values.findLastIndex((value) => value !== null) + 1);
  return crc32(values.slice(0, length).join('\n'));
}
