import { existsSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { type Config, findArea } from '../../config/config.js';
import { recordsLinkingTo } from '../../src/catalog/record-links.js';
import { YserverError } from '../../src/core/errors.js';
import { normalizePageUrl } from '../../src/core/route.js';
import { caselessPathOf, encodePath, filePathOf, fileUrlOf, isSmbUrl, smbUrlOf } from '../../src/core/url.js';
import { diskPrefixOf } from '../files/paths.js';
import { realPathOf } from '../files/skips.js';

const HAS_SCHEME = /^(?:[a-z][\w+.-]+:\/\/|file:)/i;

/** As `locate`, but the link that records show stands for those records too. */
export function locateAll(config: Config, urlOrPath: string): string[] {
  const url = locate(config, urlOrPath);
  const records = recordsLinkingTo(config, urlOrPath.trim());
  return records.length > 0 && !findArea(config, url) ? records : [...records, url];
}

/** The URL that the index would know a typed URL or path by. */
export function locate(config: Config, urlOrPath: string): string {
  const typed = urlOrPath.trim();
  const url = HAS_SCHEME.test(typed) ? normalizePageUrl(typed) : urlOfPath(config, urlOrPath);
  if (url === undefined || typed === '') {
    throw new YserverError('usage', 'bad-url', `"${typed}" is not an http, https or file URL, nor a path.`);
  }
  if (isSmbUrl(url)) return urlInShare(config, url) ?? url;
  if (!url.startsWith('file:')) return url;
  return urlInArea(config, !url.endsWith('/') && isFolder(url) ? `${url}/` : url);
}

/** What is no path on this machine may be one as results show it, or a site's address with no scheme. */
function urlOfPath(config: Config, path: string): string {
  const guess = existsSync(path)
    ? undefined
    : (displayedUrl(config, path) ?? urlInShare(config, smbUrlOf(path)) ?? siteUrl(config, path));
  return guess ?? fileUrlOf(resolve(path));
}

function displayedUrl({ areas }: Config, path: string): string | undefined {
  const [innermost] = areas
    .flatMap(({ folder, prefix, displayPrefix: shown }) =>
      shown && (folder || isSmbUrl(prefix)) ? [{ folder, prefix, shown }] : [],
    )
    .filter(({ shown }) => path.toLowerCase().startsWith(shown.toLowerCase()))
    .sort((a, b) => b.shown.length - a.shown.length);
  if (!innermost) return undefined;
  const below = path.slice(innermost.shown.length).replaceAll('\\', '/');
  return innermost.folder ? fileUrlOf(join(innermost.folder, below)) : innermost.prefix + encodePath(below);
}

/** A share may be typed in any letter case, and the index knows it as the config spells it. */
function urlInShare({ areas }: Config, url: string | undefined): string | undefined {
  if (url === undefined) return undefined;
  const names = url.split('/');
  for (let count = names.length; count > 0; count--) {
    const folder = caselessPathOf(`${names.slice(0, count).join('/')}/`);
    const area = areas.find(({ prefix }) => caselessPathOf(prefix) === folder);
    if (area) return area.prefix + names.slice(count).join('/');
  }
  return undefined;
}

function siteUrl(config: Config, address: string): string | undefined {
  return ['https', 'http']
    .map((scheme) => normalizePageUrl(`${scheme}://${address.trim()}`))
    .find((url) => url !== undefined && findArea(config, url));
}

function isFolder(url: string): boolean {
  try {
    return statSync(filePathOf(url)).isDirectory();
  } catch {
    return false;
  }
}

/** An area's folder may have URLs of the web, and may be typed as in the config or by its real path. */
function urlInArea({ areas }: Config, fileUrl: string): string {
  const places = areas.flatMap((area) => {
    if (!area.folder) return [];
    const realPrefix = fileUrlOf(Buffer.from(join(realPathOf(area.folder), sep), 'latin1'));
    return [diskPrefixOf(area), realPrefix].map((diskPrefix) => ({ diskPrefix, prefix: area.prefix }));
  });
  const covering = places.filter(({ diskPrefix }) => fileUrl.startsWith(diskPrefix));
  const [innermost] = covering.sort((a, b) => b.diskPrefix.length - a.diskPrefix.length);
  return innermost ? innermost.prefix + fileUrl.slice(innermost.diskPrefix.length) : fileUrl;
}
