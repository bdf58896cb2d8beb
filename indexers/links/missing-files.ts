/**
 * The broken links of sites that are read from disk, by `HttpPrefix` with `FilePrefix`. No run asks for their
 * targets, and the catalog keeps only a key of each link. So for each key that fits no known URL, one page
 * that holds it is read again.
 */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { type Area, type Config, findArea } from '../../config/config.js';
import { decodeText } from '../../parsers/decode.js';
import { extractHtml } from '../../parsers/html/extract.js';
import { openExistingCatalog } from '../../src/catalog/catalog.js';
import { type Tables, tablesOf } from '../../src/catalog/tables.js';
import { withoutFragment } from '../../src/core/route.js';
import { folderUrlOf, isFileUrl, splitQuery } from '../../src/core/url.js';
import { pathOfUrl } from '../files/paths.js';
import type { BrokenLink } from '../report.js';
import { resolverOf } from '../worker/outgoing-links.js';
import { LinkRow, linkKey } from './link-row.js';

const HTML_PAGE = /\.x?html?$/i;

/** The pages that hold each link whose target is not in the catalog. */
function pagesByUnknownKey({ areas, urls, links }: Tables, { prefix }: Area): Map<number, string[]> {
  const known = new Set<number>();
  for (const { url } of urls.under(prefix)) known.add(linkKey(url)).add(linkKey(folderUrlOf(url)));
  const pagesByKey = new Map<number, string[]>();
  const area = areas.get(prefix);
  for (const { url, outgoing } of area ? links.pagesByUrl(area.id, prefix) : []) {
    const row = new LinkRow(outgoing);
    for (let position = 0; position < row.count; position++) {
      const key = row.keyAt(position);
      if (known.has(key)) continue;
      const pages = pagesByKey.get(key) ?? [];
      pages.push(url);
      pagesByKey.set(key, pages);
    }
  }
  return pagesByKey;
}

/** A page that has gone or been damaged since the run has none. */
function targetsIn(page: string, area: Area, { limits }: Config): string[] {
  try {
    const path = pathOfUrl(area, page);
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > limits.documentSize) return [];
    const { text, charset } = decodeText(readFileSync(path), { charset: area.charset, markup: true });
    const parsed = { charset, ...extractHtml(text, limits, {}) };
    const resolve = resolverOf(page, parsed);
    return (parsed.links ?? []).map(({ href }) => splitQuery(resolve(withoutFragment(href).trim()) ?? '')[0]);
  } catch {
    return [];
  }
}

/** Web servers commonly answer `/about` with `about.html`. */
function isMissing(url: string, config: Config): boolean {
  const area = findArea(config, url);
  return (
    area?.folder !== undefined && ![url, `${url}.html`].some((file) => existsSync(pathOfUrl(area, file)))
  );
}

function findInArea(config: Config, tables: Tables, area: Area): BrokenLink[] {
  const targets = new Map<number, string>();
  const links: BrokenLink[] = [];
  for (const [key, referrers] of pagesByUnknownKey(tables, area)) {
    const page = targets.has(key) ? undefined : referrers.find((url) => HTML_PAGE.test(url));
    for (const target of page ? targetsIn(page, area, config) : []) targets.set(linkKey(target), target);
    const url = targets.get(key);
    if (url && isMissing(url, config)) links.push({ url, reason: 'the file does not exist', referrers });
  }
  return links;
}

export function findLinksToMissingFiles(config: Config): BrokenLink[] {
  const sites = config.areas.filter(({ folder, prefix }) => folder && !isFileUrl(prefix));
  const catalog = sites.length > 0 ? openExistingCatalog(config.indexDir) : undefined;
  if (!catalog) return [];
  try {
    return catalog.snapshot(() => sites.flatMap((area) => findInArea(config, tablesOf(catalog), area)));
  } finally {
    catalog.close();
  }
}
