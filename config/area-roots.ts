import { basename, dirname, join } from 'node:path';
import { normalizeUrl, prefixOfFolder, readableUrl, splitQuery } from '../src/core/url.js';
import { resolvePath } from './paths.js';
import { PrefixTable } from './prefix-table.js';
import type { AreaOptions, AreaSettings } from './schema/area.js';
import type { Settings } from './schema/root.js';
import type { ConfigSource, Path } from './source.js';

/** Where an area lies, with the options that were written for it. */
export interface Root {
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

function rootsOf(settings: AreaSettings, path: Path, source: ConfigSource): Root[] {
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

/** Inside an area that maps a folder to URLs, either half of a nested area's root gives the other. */
function completeFromMappings(roots: readonly Root[]): void {
  const mappings = roots.flatMap(({ prefix, folder }) =>
    folder && !prefix.startsWith('file:') ? [{ prefix, folder }] : [],
  );
  const byUrl = new PrefixTable(mappings);
  const byFolder = new PrefixTable(
    mappings.map(({ prefix, folder }) => ({ prefix: prefixOfFolder(folder), url: prefix })),
  );
  for (const root of roots) {
    const outerFolder = byFolder.find(root.prefix);
    if (outerFolder) root.prefix = outerFolder.url + root.prefix.slice(outerFolder.prefix.length);
    const outer = root.folder ? undefined : byUrl.find(root.prefix);
    if (!outer) continue;
    root.folder = join(outer.folder, readableUrl(root.prefix.slice(outer.prefix.length)).replace(/\/$/, ''));
    root.prefix = withFinalSlash(root.prefix);
  }
}

function hasOnlyStartUrls({ folder, sitemaps, options }: Root): boolean {
  return !folder && sitemaps.length === 0 && Object.values(options).every((value) => value === undefined);
}

/** Start URLs in one folder make one area, and those given with nothing else join an area that is there. */
function withoutDuplicates(roots: readonly Root[], source: ConfigSource): Root[] {
  const byPrefix = new Map<string, Root>();
  for (const root of roots) {
    const earlier = byPrefix.get(root.prefix);
    if (!earlier) byPrefix.set(root.prefix, root);
    else if (earlier.path === root.path || hasOnlyStartUrls(root)) earlier.startUrls.push(...root.startUrls);
    else {
      const message = `has the same prefix as the area on line ${source.locate(earlier.path).line}`;
      throw source.error({ path: root.path, message });
    }
  }
  return [...byPrefix.values()];
}

function checkStartUrls(roots: readonly Root[], source: ConfigSource): void {
  const table = new PrefixTable(roots);
  for (const { startUrls, path } of roots) {
    const stray = startUrls.find((url) => !table.find(url));
    const message = `has ${stray}, which is outside every area`;
    if (stray) throw source.error({ path: [...path, 'StartUrls'], message });
  }
}

/** One root for each prefix, in the order of the file. */
export function findRoots(settings: Settings, source: ConfigSource): Root[] {
  const written = [
    ...settings.indexedArea.flatMap((area, position) => rootsOf(area, ['IndexedArea', position], source)),
    ...rootsOf({ startUrls: settings.startUrls }, ['StartUrls'], source),
  ];
  if (written.length === 0) {
    throw source.error({ path: ['IndexedArea'], message: 'is required: list a site or a folder to index' });
  }
  completeFromMappings(written);
  const roots = withoutDuplicates(written, source);
  checkStartUrls(roots, source);
  return roots;
}

/** A folder's own name, or a site's host and path. */
export function defaultName({ folder, prefix }: Root): string {
  if (folder) return basename(folder) || folder;
  return readableUrl(prefix.replace(/^https?:\/\/|\/$/g, ''));
}
