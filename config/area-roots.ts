import { basename, dirname, join } from 'node:path';
import { folderSource } from '../indexers/files/folder-source.js';
import { SOURCES } from '../indexers/registry.js';
import type { SourceType, WrittenArea } from '../indexers/source.js';
import { prefixOfFolder, readableUrl, withFinalSlash } from '../src/core/url.js';
import { PrefixTable } from './prefix-table.js';
import { type AreaOptions, SOURCE_KEYS } from './schema/area.js';
import type { Settings } from './schema/root.js';
import type { ConfigSource, Path } from './source.js';

/** Where an area lies, with the options that were written for it. */
export interface Root {
  sourceType: SourceType;
  readonly sourceOptions: object;
  prefix: string;
  folder?: string;
  origin?: string;
  readonly startUrls: string[];
  readonly sitemaps: readonly string[];
  readonly options: AreaOptions;
  readonly path: Path;
}

function rootsOf(settings: Record<string, unknown>, path: Path, source: ConfigSource): Root[] {
  const written: WrittenArea = {
    name: typeof settings.name === 'string' ? settings.name : undefined,
    configFolder: dirname(source.file),
    refuse(key, message) {
      throw source.error({ path: [...path, key], message });
    },
  };
  const settingOf = (key: string) => key[0].toLowerCase() + key.slice(1);
  const sourceKeys = Object.keys(SOURCE_KEYS).filter((key) => settings[settingOf(key)] !== undefined);
  const options: AreaOptions = {
    ...settings,
    ...Object.fromEntries(sourceKeys.map((key) => [settingOf(key)])),
  };

  for (const sourceType of SOURCES) {
    const roots = sourceType.rootsOf(settings, written);
    if (roots.length === 0) continue;
    const foreignKey = sourceKeys.find((key) => !(key in sourceType.keys));
    const ownKey = sourceKeys.find((key) => key in sourceType.keys);
    if (foreignKey) written.refuse(foreignKey, `does not go with ${ownKey}; an area has one source`);
    return roots.map(({ prefix, folder, origin, startUrls = [], sitemaps = [], options: sourceOptions }) => {
      const where = { prefix, folder, origin, startUrls: [...startUrls], sitemaps };
      return { ...where, sourceType, sourceOptions: sourceOptions ?? {}, options, path };
    });
  }
  throw source.error({ path, message: 'needs an HttpPrefix, a FilePrefix or StartUrls, or another source' });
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
    const outer = root.folder || root.startUrls.length === 0 ? undefined : byUrl.find(root.prefix);
    if (!outer) continue;
    root.sourceType = folderSource;
    root.folder = join(outer.folder, readableUrl(root.prefix.slice(outer.prefix.length)).replace(/\/$/, ''));
    root.prefix = withFinalSlash(root.prefix);
  }
}

function hasOnlyStartUrls({ folder, startUrls, sitemaps, options }: Root): boolean {
  const isCrawled = !folder && startUrls.length > 0;
  return isCrawled && sitemaps.length === 0 && Object.values(options).every((value) => value === undefined);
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
  const { startUrls } = settings;
  const written = [
    ...settings.indexedArea.flatMap((area, position) => rootsOf(area, ['IndexedArea', position], source)),
    ...(startUrls?.length ? rootsOf({ startUrls }, ['StartUrls'], source) : []),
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
  return readableUrl(prefix.replace(/^\w+:\/\/|\/$/g, ''));
}
