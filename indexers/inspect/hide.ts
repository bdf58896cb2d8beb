/** `yserver hide`: takes documents out of every answer at once, whatever runs meanwhile. */
import { type Config, findArea } from '../../config/config.js';
import { isContainerType } from '../../parsers/formats.js';
import { type Catalog, openExistingCatalog } from '../../src/catalog/catalog.js';
import { spellingsOf } from '../../src/catalog/spellings.js';
import { UrlTable } from '../../src/catalog/url-table.js';
import { YserverError } from '../../src/core/errors.js';
import { readableUrl } from '../../src/core/url.js';
import { coveredBeginnings, prefixCovers } from '../../src/core/url-prefix.js';
import { formerAreaOf, HIDDEN, type HiddenEntry, prefixesOf } from '../../src/engine/hidden.js';
import { followLists, saveListCopies, withList } from '../../src/engine/list-store.js';
import { diskPrefixOf } from '../files/paths.js';
import { sourceOf } from '../registry.js';
import { liesOnDisk, locateAll } from './locate.js';

/** What is hidden, the oldest first. */
export function listHidden(
  config: Config,
  options?: { isPatient: boolean },
): Promise<readonly HiddenEntry[]> {
  return withList(HIDDEN, config, (list) => list.read(), options);
}

/** The entry that hides this URL, if there is one. */
export function findHidden({ areas }: Config, entries: readonly HiddenEntry[], url: string) {
  return entries.find((entry) => prefixesOf(entry, areas).some((prefix) => prefixCovers(prefix, url)));
}

/** A path that may have been typed in another letter case stands for the files that the index knows. */
function asIndexed(config: Config, url: string): string[] {
  const area = findArea(config, url);
  if (!area || !sourceOf(area).hasPaths) return [url];
  try {
    const spellings = spellingsOf(config.indexDir, area.prefix, url);
    if (spellings.length === 0 || spellings.includes(url)) return [url];
    // Where letter case matters, it may be another file that no run has seen yet.
    return liesOnDisk(area, url) ? [url, ...spellings] : spellings;
  } catch {
    // Hiding must work whatever is wrong with the catalog.
    return [url];
  }
}

/** An archive is one document, so a file in it is hidden with all of it. */
function documentAt(config: Config, url: string): string {
  const areaPrefix = findArea(config, url)?.prefix ?? url;
  const containers = (urls: UrlTable) => {
    for (let end = url.indexOf('/', areaPrefix.length); end >= 0; end = url.indexOf('/', end + 1)) {
      if (isContainerType(urls.get(url.slice(0, end))?.mime ?? '')) return url.slice(0, end);
    }
    return url;
  };
  return askCatalog(config, containers) ?? url;
}

/** Undefined with no catalog. Hiding must work whatever is wrong with it. */
function askCatalog<Answer>({ indexDir }: Config, ask: (urls: UrlTable) => Answer): Answer | undefined {
  let catalog: Catalog | undefined;
  try {
    catalog = openExistingCatalog(indexDir);
    return catalog && ask(new UrlTable(catalog));
  } catch {
    return undefined;
  } finally {
    catalog?.close();
  }
}

function entryFor(config: Config, url: string): HiddenEntry {
  const area = findArea(config, url);
  const onDisk = area ? diskPrefixOf(area) + url.slice(area.prefix.length) : url;
  const records = askCatalog(config, (urls) => urls.linkingUnder(url)) ?? [];
  const entry = {
    url,
    file: onDisk.startsWith('file:') ? onDisk : undefined,
    area: area && formerAreaOf(area, config.areas),
    records: records.length > 0 ? records : undefined,
    since: new Date().toISOString(),
  };
  if (area || entry.records || config.areas.some(({ prefix }) => findHidden(config, [entry], prefix)))
    return entry;
  const message = `${readableUrl(url)} is outside every area of the config. Nothing was hidden.`;
  throw new YserverError('usage', 'outside-areas', message);
}

/** Hides each document, or all under each folder or prefix, from every server within two seconds. */
export async function hide(config: Config, urlsOrPaths: readonly string[]): Promise<HiddenEntry[]> {
  const entries = urlsOrPaths
    .flatMap((typed) => locateAll(config, typed))
    .flatMap((url) => asIndexed(config, url))
    .map((url) => entryFor(config, documentAt(config, url)));
  await withList(HIDDEN, config, (list) => list.append(entries));
  await saveListCopies(config);
  return entries;
}

/** A mistyped name would otherwise pass for a leak that is closed. Another indexer may know more. */
export function hidesNothingKnown(config: Config, entry: HiddenEntry): boolean {
  const hidesAny = (urls: UrlTable) =>
    prefixesOf(entry, config.areas).some(
      (prefix) =>
        urls.get(prefix)?.searchable ||
        coveredBeginnings(prefix).some((start) => urls.hasSearchableUnder(start)),
    );
  return !askCatalog(config, hidesAny);
}

function entriesNamed(config: Config, entries: readonly HiddenEntry[], url: string): HiddenEntry[] {
  // A folder that has gone since is no longer known to be one.
  const withoutSlash = (address: string) => address.replace(/\/$/, '');
  const named = entries.filter((entry) => {
    return prefixesOf(entry, config.areas, { withInner: false })
      .map(withoutSlash)
      .includes(withoutSlash(url));
  });
  if (named.length > 0) return named;
  const outer = findHidden(config, entries, url);
  const problem = outer ? `is hidden with all of ${readableUrl(outer.url)}; undo that` : 'is not hidden';
  throw new YserverError('usage', 'not-hidden', `${readableUrl(url)} ${problem}. Nothing was changed.`);
}

/** Undoes `hide` for exactly these, and gives the entries that are gone. */
export async function unhide(config: Config, urlsOrPaths: readonly string[]): Promise<HiddenEntry[]> {
  await followLists(config);
  return withList(HIDDEN, config, async (list) => {
    const entries = await list.read();
    const isListed = (url: string) => entries.some((entry) => entry.url === url);
    const undone = urlsOrPaths
      .flatMap((typed) => locateAll(config, typed))
      .map((url) => documentAt(config, url))
      .flatMap((url) => {
        const listed = [...new Set([url, ...asIndexed(config, url)])].filter(isListed);
        return listed.length > 0 ? listed : url;
      })
      .flatMap((url) => entriesNamed(config, entries, url));
    await list.append(undone.map(({ url }) => ({ undo: url })));
    await saveListCopies(config);
    return undone;
  });
}
