import { basename, dirname, join } from 'node:path';
import { normalizeUrl, prefixOfFolder, readableUrl, splitQuery } from '../src/core/url.js';
import { resolvePath } from './paths.js';
import { PrefixTable } from './prefix-table.js';
import type { AreaOptions, AreaSettings } from './schema/area.js';
import type { Settings } from './schema/root.js';
import type { ConfigSource, Path } from './source.js';

/** Where an area lies, with the options that were written for it. */
export interface Place {
  prefix: string;
  folder?: string;
  startUrls: string[];
  readonly sitemaps: string[];
  readonly options: AreaOptions;
  readonly path: Path;
}

/** The schema has checked the URL. */
function normalized(url: string): string {
  return normalizeUrl(url) ?? url;
}

function withFinalSlash(url: string): string {
  return url.endsWith('/') ? url : `${url}/`;
}

export function folderUrlOf(url: string): string {
  const [address] = splitQuery(url);
  return address.slice(0, address.lastIndexOf('/') + 1);
}

function placesOf(settings: AreaSettings, path: Path, source: ConfigSource): Place[] {
  const { httpPrefix, filePrefix, startUrls: writtenUrls = [], sitemaps = [], ...options } = settings;
  const startUrls = writtenUrls.map(normalized);
  const common = { options, path, sitemaps: sitemaps.map(normalized) };
  if (filePrefix) {
    const folder = resolvePath(dirname(source.file), filePrefix);
    const prefix = httpPrefix ? withFinalSlash(normalized(httpPrefix)) : prefixOfFolder(folder);
    return [{ ...common, prefix, folder, startUrls }];
  }
  if (httpPrefix) {
    const prefix = normalized(httpPrefix);
    return [{ ...common, prefix, startUrls: [prefix, ...startUrls] }];
  }
  return startUrls.map((url) => ({ ...common, prefix: folderUrlOf(url), startUrls: [url] }));
}

/** Inside an area that maps a folder to URLs, either half of a nested area's place gives the other. */
function completeFromMappings(places: readonly Place[]): void {
  const mappings = places.flatMap(({ prefix, folder }) =>
    folder && !prefix.startsWith('file:') ? [{ prefix, folder }] : [],
  );
  const byUrl = new PrefixTable(mappings);
  const byFolder = new PrefixTable(
    mappings.map(({ prefix, folder }) => ({ prefix: prefixOfFolder(folder), url: prefix })),
  );
  for (const place of places) {
    const outerFolder = byFolder.find(place.prefix);
    if (outerFolder) place.prefix = outerFolder.url + place.prefix.slice(outerFolder.prefix.length);
    const outer = place.folder ? undefined : byUrl.find(place.prefix);
    if (!outer) continue;
    place.folder = join(
      outer.folder,
      readableUrl(place.prefix.slice(outer.prefix.length)).replace(/\/$/, ''),
    );
    place.prefix = withFinalSlash(place.prefix);
  }
}

function hasOnlyStartUrls({ folder, sitemaps, options }: Place): boolean {
  return !folder && sitemaps.length === 0 && Object.values(options).every((value) => value === undefined);
}

/** Start URLs in one folder make one area, and those given with nothing else join an area that is there. */
function withoutTwins(places: readonly Place[], source: ConfigSource): Place[] {
  const byPrefix = new Map<string, Place>();
  for (const place of places) {
    const twin = byPrefix.get(place.prefix);
    if (!twin) byPrefix.set(place.prefix, place);
    else if (twin.path === place.path || hasOnlyStartUrls(place)) twin.startUrls.push(...place.startUrls);
    else {
      const message = `has the same prefix as the area on line ${source.locate(twin.path).line}`;
      throw source.error({ path: place.path, message });
    }
  }
  return [...byPrefix.values()];
}

function checkStartUrls(places: readonly Place[], source: ConfigSource): void {
  const table = new PrefixTable(places);
  for (const { startUrls, path } of places) {
    const stray = startUrls.find((url) => !table.find(url));
    const message = `has ${stray}, which is outside every area`;
    if (stray) throw source.error({ path: [...path, 'StartUrls'], message });
  }
}

/** One place for each prefix, in the order of the file. */
export function findPlaces(settings: Settings, source: ConfigSource): Place[] {
  const written = [
    ...settings.indexedArea.flatMap((area, position) => placesOf(area, ['IndexedArea', position], source)),
    ...placesOf({ startUrls: settings.startUrls }, ['StartUrls'], source),
  ];
  if (written.length === 0) {
    throw source.error({ path: ['IndexedArea'], message: 'is required: list a site or a folder to index' });
  }
  completeFromMappings(written);
  const places = withoutTwins(written, source);
  checkStartUrls(places, source);
  return places;
}

/** A folder's own name, or a site's host and path. */
export function defaultName({ folder, prefix }: Place): string {
  if (folder) return basename(folder) || folder;
  return readableUrl(prefix.replace(/^https?:\/\/|\/$/g, ''));
}
