import type { Tables } from '../../src/catalog/tables.js';
import type { UrlRow } from '../../src/catalog/url-row.js';
import { isFileUrl } from '../../src/core/url.js';
import type { BrokenLink } from '../report.js';
import { LinkRow, linkKey } from './link-row.js';

const REFERRERS_EACH = 10;

function firstOf(urls: readonly string[], limit: number): string[] {
  return [...new Set(urls)].sort().slice(0, limit);
}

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
        pages.push(page.url);
        referrers.set(url, pages.length > 2 * limit ? firstOf(pages, limit) : pages);
      }
    }
  }
  for (const [url, pages] of referrers) referrers.set(url, firstOf(pages, limit));
  return referrers;
}

/** For each of these URLs, the redirects that lead to it, also by way of others. */
function findRedirects({ areas, urls }: Tables, targets: readonly string[]): Map<string, string[]> {
  const direct = new Map<string | null, string[]>();
  for (const { id } of targets.length > 0 ? areas.all() : []) {
    for (const { url, target } of urls.inState(id, 'redirect')) {
      const sources = direct.get(target) ?? [];
      sources.push(url);
      direct.set(target, sources);
    }
  }
  function leadingTo(target: string): string[] {
    const found = new Set(direct.get(target));
    for (const url of found) for (const source of direct.get(url) ?? []) found.add(source);
    return [...found];
  }
  return new Map(targets.map((target) => [target, leadingTo(target)]));
}

/** URLs that answer 404 or 410, with the pages that still link to them, or to a redirect to them. */
export function findBrokenLinks(tables: Tables, limit: number, referrersEach = REFERRERS_EACH): BrokenLink[] {
  const rows: UrlRow[] = [];
  for (const row of tables.urls.notFound()) {
    if (rows.push(row) >= limit) break;
  }
  const urls = rows.map(({ url }) => url);
  const redirects = findRedirects(tables, urls);
  const referrers = findReferrers(tables, [...urls, ...[...redirects.values()].flat()], referrersEach);
  return rows
    .map((row) => {
      const via = (redirects.get(row.url) ?? []).filter((url) => referrers.has(url));
      const pages = [row.url, ...via].flatMap((url) => referrers.get(url) ?? []);
      return {
        url: row.url,
        reason: row.reason ?? '',
        referrers: pages.length > 0 ? firstOf(pages, referrersEach) : otherReferrer(tables, row),
        ...(via.length > 0 && { via }),
      };
    })
    .filter((link) => link.referrers.length > 0);
}

/** A sitemap or a redirect has no row of links. A page that has dropped its link is no longer to blame. */
function otherReferrer({ urls }: Tables, { url, referrer }: UrlRow): string[] {
  if (referrer === null) return [];
  const row = urls.get(referrer);
  return !row || row.target === url ? [referrer] : [];
}
