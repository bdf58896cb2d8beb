import type { Tables } from '../../src/catalog/tables.js';
import type { UrlRow } from '../../src/catalog/url-row.js';
import { isFileUrl } from '../../src/core/url.js';
import type { BrokenLink } from '../report.js';
import { LinkRow, linkKey } from './link-row.js';

const REFERRERS_EACH = 10;

/** For each of these URLs that any page links to, the first few such pages by URL. */
export function findReferrers(tables: Tables, urls: readonly string[], limit: number): Map<string, string[]> {
  const referrers = new Map<string, string[]>();
  if (urls.length === 0) return referrers;
  const wanted = new Map(urls.map((url) => [linkKey(url), url]));
  // Files on disk lead to no crawl, and their links are many.
  const areas = tables.areas.all().filter(({ prefix }) => !isFileUrl(prefix));
  for (const { id } of areas) {
    for (const page of tables.links.pagesIn(id)) {
      const row = new LinkRow(page.outgoing);
      for (let position = 0; position < row.count; position++) {
        const url = wanted.get(row.keyAt(position));
        if (url === undefined) continue;
        const pages = referrers.get(url) ?? [];
        const isAmongFirst = pages.length < limit || page.url < pages[limit - 1];
        if (isAmongFirst) referrers.set(url, [...pages, page.url].sort().slice(0, limit));
      }
    }
  }
  return referrers;
}

/** URLs that answer 404 or 410, with the pages that still link to them. */
export function findBrokenLinks(tables: Tables, limit: number): BrokenLink[] {
  const rows: UrlRow[] = [];
  for (const row of tables.urls.notFound()) {
    if (rows.push(row) >= limit) break;
  }
  const urls = rows.map(({ url }) => url);
  const referrers = findReferrers(tables, urls, REFERRERS_EACH);
  return rows
    .map((row) => ({
      url: row.url,
      reason: row.reason ?? '',
      referrers: referrers.get(row.url) ?? otherReferrer(tables, row),
    }))
    .filter((link) => link.referrers.length > 0);
}

/** A sitemap or a redirect has no row of links. A page that has dropped its link is no longer to blame. */
function otherReferrer({ urls }: Tables, { url, referrer }: UrlRow): string[] {
  if (referrer === null) return [];
  const row = urls.get(referrer);
  return !row || row.target === url ? [referrer] : [];
}
