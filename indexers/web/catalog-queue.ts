import { LRUCache } from 'lru-cache';
import { findArea } from '../../config/config.js';
import type { UrlRow } from '../../src/catalog/url-row.js';
import { originOf, withFinalSlash } from '../../src/core/url.js';
import { IdSet } from '../id-set.js';
import type { Pass } from '../run/pass.js';
import type { Run } from '../run/run.js';
import { crawlScopeOf } from '../run/settings.js';
import { type CrawlQueue, type Discovery, type QueuedUrl, RENDERED } from './crawl.js';

const CACHED_URL_CHARACTERS = 8_000_000;
/** An interrupted pass that is older than this starts afresh. */
const RESUME_MILLISECONDS = 24 * 60 * 60 * 1000;

/** How far one pass has come. The table of URLs is itself the queue, so the queue is on disk. */
interface Cursor {
  readonly pass: Pass;
  lastQueuedId: number;
  readonly tried: Iterator<UrlRow>;
}

export class CatalogQueue implements CrawlQueue {
  readonly #cursors = new Map<string, Cursor[]>();
  readonly #areaIds: Map<string, number>;
  readonly #scope: string;
  /** URLs that have been added in this run. */
  readonly #recent = new LRUCache<string, true>({
    maxSize: CACHED_URL_CHARACTERS,
    sizeCalculation: (_value, url) => url.length,
  });
  readonly #takenRows = new WeakMap<QueuedUrl, UrlRow>();
  /** The URLs that a start URL, a sitemap, a redirect or a fetched page has named in this run. */
  readonly mentioned = new IdSet();
  /** How many URLs have not been taken yet. */
  waiting = 0;

  constructor(
    private readonly run: Run,
    passes: readonly Pass[],
  ) {
    const { tables, config, number } = run;
    this.#scope = crawlScopeOf(config);
    this.#areaIds = new Map(tables.areas.all().map(({ prefix, id }) => [prefix, id]));
    for (const pass of passes) {
      const origin = originOf(pass.area.prefix);
      const cursor = { pass, lastQueuedId: 0, tried: tables.urls.triedBefore(pass.row.id, number) };
      this.#cursors.set(origin, [...(this.#cursors.get(origin) ?? []), cursor]);
      this.waiting += tables.urls.countIn(pass.row.id);
      // A target with documents below it may be only the beginning of their URLs.
      const pages = pass.targets?.filter((url) => !tables.urls.hasSearchableUnder(withFinalSlash(url))) ?? [];
      this.add(pages.map((url) => ({ url, depth: 0 })));
    }
  }

  add(discoveries: readonly Discovery[]): Discovery[] {
    const unseen = discoveries.filter(({ url, lastmod }) => lastmod !== undefined || !this.#recent.get(url));
    if (unseen.length === 0) return [];
    return this.run.catalog.quickTransaction(() => unseen.filter((discovery) => this.#insert(discovery)));
  }

  has(url: string): boolean {
    return this.run.tables.urls.idOf(url) !== undefined;
  }

  take(origin: string, limit: number): QueuedUrl[] {
    const taken: QueuedUrl[] = [];
    for (const cursor of this.#cursors.get(origin) ?? []) {
      while (taken.length < limit) {
        const rows = this.#nextRows(cursor, limit - taken.length);
        if (rows.length === 0) break;
        this.waiting -= rows.length;
        const wanted = rows.filter(
          (row) => cursor.pass.covers(row.url) && !this.#settleUnasked(cursor.pass, row),
        );
        taken.push(...wanted.map((row) => this.#toQueued(cursor.pass, row)));
      }
    }
    return taken;
  }

  /** The row of a URL as it was when it was taken. */
  rowOf(queued: QueuedUrl): UrlRow | undefined {
    return this.#takenRows.get(queued);
  }

  /** Validators hold only for a page that was read with the same settings, in a crawl of the same extent. */
  versionIn(pass: Pass): string {
    return `${pass.settings}:${this.#scope}`;
  }

  /** True if the URL was new. */
  #insert({ url, referrer, depth, lastmod }: Discovery): boolean {
    this.#recent.set(url, true);
    const { urls } = this.run.tables;
    const area = findArea(this.run.config, url);
    const areaId = area?.source === 'web' ? this.#areaIds.get(area.prefix) : undefined;
    if (areaId === undefined) return false;

    const knownId = urls.idOf(url);
    if (knownId !== undefined) {
      this.mentioned.add(knownId);
      if (lastmod !== undefined) urls.setLastmod(knownId, lastmod);
      return false;
    }
    const row = { ...urls.draft(url, areaId), referrer: referrer ?? null, depth, lastmod: lastmod ?? null };
    urls.save(row);
    this.mentioned.add(row.id);
    this.waiting++;
    return true;
  }

  /** Those never tried come first, so a run that resumes goes on where the last one stopped. */
  #nextRows(cursor: Cursor, limit: number): UrlRow[] {
    const rows = this.run.tables.urls.queuedAfter(cursor.pass.row.id, cursor.lastQueuedId, limit);
    cursor.lastQueuedId = rows.at(-1)?.id ?? cursor.lastQueuedId;
    while (rows.length < limit) {
      const { done, value } = cursor.tried.next();
      if (done) break;
      rows.push(value);
    }
    return rows;
  }

  /** Settles a URL that needs no request, and says whether it has. */
  #settleUnasked(pass: Pass, row: UrlRow): boolean {
    const { recorder } = this.run;
    const verdict = pass.rules.forbidReading(row.url);
    if (verdict) recorder.verdict(pass, row, verdict);
    else if (this.#wasJustDownloaded(pass, row)) recorder.unchanged(pass, row);
    else return false;
    return true;
  }

  /** A pass that resumes downloads nothing twice. A page with validators costs little to ask for again. */
  #wasJustDownloaded(pass: Pass, row: UrlRow): boolean {
    const { openSince } = pass.row;
    if (pass.targets || openSince === null || row.run < openSince || row.etag || row.lastModified)
      return false;
    const age = Date.now() - (row.checkedAt ?? 0);
    return age >= 0 && age < RESUME_MILLISECONDS && row.cause === null && this.#isCurrent(pass, row);
  }

  #isCurrent(pass: Pass, row: UrlRow): boolean {
    const isNoLongerRuledOut = isRuledOutByConfig(row) && !pass.rules.forbidIndexing(row.url);
    return row.version === this.versionIn(pass) && !pass.rereadsAll && !isNoLongerRuledOut;
  }

  #toQueued(pass: Pass, row: UrlRow): QueuedUrl {
    const { url, depth, state, cause, reason, rule, etag, lastModified } = row;
    const hasValidators = (etag ?? lastModified) !== null && this.#isCurrent(pass, row);
    const queued = {
      url,
      depth,
      state,
      prefix: pass.area.prefix,
      referrer: row.referrer ?? undefined,
      lastmod: row.lastmod ?? undefined,
      wasRendered: row.parser === RENDERED,
      previous: cause === null ? undefined : { cause, reason: reason ?? '', rule: rule ?? undefined },
      validators: hasValidators
        ? { etag: etag ?? undefined, lastModified: lastModified ?? undefined }
        : undefined,
    };
    this.#takenRows.set(queued, row);
    return queued;
  }
}

/** Such a page was read for its links alone. */
function isRuledOutByConfig({ cause }: UrlRow): boolean {
  return cause === 'not-included' || cause === 'noindex-area';
}
