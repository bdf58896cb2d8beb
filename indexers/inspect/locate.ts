import { existsSync, statSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { type Area, type Config, findArea } from '../../config/config.js';
import { recordsLinkingTo } from '../../src/catalog/record-links.js';
import type { Tables } from '../../src/catalog/tables.js';
import { YserverError } from '../../src/core/errors.js';
import { normalizePageUrl } from '../../src/core/route.js';
import {
  caselessPathOf,
  encodePath,
  filePathOf,
  fileUrlOf,
  isFileUrl,
  isSmbUrl,
  mailboxUrlOf,
  readableUrl,
  smbUrlOf,
  uncPathOf,
} from '../../src/core/url.js';
import { sourceOf } from '../registry.js';

const HAS_SCHEME = /^(?:[a-z][\w+.-]+:\/\/|file:)/i;
const SHARE_ADDRESS = /^(?:smb:\/\/|file:\/\/(?:\/{2,})?)([^/].*)/;
/** 255 letters of three bytes, escaped. */
const LONGEST_NAME = 255 * 9;

/** As `locate`, but the link that records show stands for those records too. */
export function locateAll(config: Config, urlOrPath: string): string[] {
  const url = locate(config, urlOrPath);
  const records = recordsLinkingTo(config, urlOrPath.trim());
  const isOnlyLink =
    records.length > 0 &&
    !findArea(config, url) &&
    recordsLinkingTo(config, url, 'linkingUnder').length === 0;
  return isOnlyLink ? records : [...records, url];
}

/** The URL that the index would know a typed URL or path by. */
export function locate(config: Config, urlOrPath: string): string {
  const path = withoutQuotes(urlOrPath);
  const typed = path.trim();
  // Results show a message as the path of its mailbox with a query, which is no part of the file's name.
  const mailbox = HAS_SCHEME.test(typed) || existsSync(path) ? undefined : mailboxUrlOf(typed);
  if (mailbox) return locate(config, mailbox) + typed.slice(mailbox.length);
  const url = HAS_SCHEME.test(typed) ? urlOfAddress(config, typed) : urlOfPath(config, path);
  if (url === undefined || typed === '') {
    throw new YserverError('usage', 'bad-url', `"${typed}" is not an http, https or file URL, nor a path.`);
  }
  if (isSmbUrl(url)) return urlInShare(config, url) ?? url;
  if (!url.startsWith('file:')) return url;
  return urlInArea(config, !url.endsWith('/') && isFolder(url) ? `${url}/` : url);
}

/**
 * The known files that may be meant by what was `located` at an unknown URL: all of that name, for a bare
 * name, or else those at that path in other letter case.
 */
export function guessUrls(config: Config, { urls }: Tables, urlOrPath: string, located: string): string[] {
  const area = findArea(config, located);
  const name = located.slice(located.lastIndexOf('/') + 1);
  const isFile = isFileUrl(located) || (area && sourceOf(area).hasPaths);
  if (!isFile || name === '' || name.length > LONGEST_NAME) return [];
  if (area && liesOnDisk(area, located)) return [];
  const namesakes = urls.withName(name);
  if (!/[\\/]/.test(urlOrPath)) return namesakes;
  return namesakes.filter((url) => caselessPathOf(url) === caselessPathOf(located));
}

export function liesOnDisk(area: Area, url: string): boolean {
  const path = sourceOf(area).onDisk?.pathOf(area, url);
  return path !== undefined && existsSync(path);
}

/** Explorer's "Copy as path" gives a path in quotes, and mail programs put one in angle brackets. */
function withoutQuotes(typed: string): string {
  return /^\s*["'«“<](.*)["'»”>]\s*$/s.exec(typed)?.[1] ?? typed;
}

/** `file://files/share/a.docx` and `smb://files/share/a.docx` are how other programs spell a UNC path. */
function urlOfAddress(config: Config, address: string): string | undefined {
  const url = normalizePageUrl(address);
  if (url === undefined || findArea(config, url)) return url;
  const hostAndPath = SHARE_ADDRESS.exec(url)?.[1];
  if (hostAndPath === undefined) return url;
  const shown =
    displayedUrl(config, readableUrl(url)) ?? displayedUrl(config, uncPathOf(`smb://${hostAndPath}`));
  return shown ?? urlInShare(config, `smb://${hostAndPath}`) ?? url;
}

/** What is no path on this machine may be one as results show it, or a site's address with no scheme. */
function urlOfPath(config: Config, path: string): string {
  const guess = existsSync(path)
    ? undefined
    : (displayedUrl(config, path) ?? urlInShare(config, smbUrlOf(path)) ?? siteUrl(config, path));
  return guess ?? fileUrlOf(resolve(path));
}

function spellingOf(path: string): string {
  return path.toLowerCase().replaceAll('\\', '/');
}

function displayedUrl({ areas }: Config, path: string): string | undefined {
  const [innermost] = areas
    .flatMap((area) =>
      area.displayPrefix && sourceOf(area).hasPaths ? { area, shown: area.displayPrefix } : [],
    )
    .filter(({ shown }) => spellingOf(path).startsWith(spellingOf(shown)))
    .sort((a, b) => b.shown.length - a.shown.length);
  if (!innermost) return undefined;
  const below = path.slice(innermost.shown.length).replaceAll('\\', '/');
  const { area } = innermost;
  const [prefix = area.prefix] = sourceOf(area).onDisk?.diskPrefixesOf(area) ?? [];
  return prefix + encodePath(posix.normalize(`/${below}`).slice(1));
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
    const diskPrefixes = sourceOf(area).onDisk?.diskPrefixesOf(area) ?? [];
    return diskPrefixes.map((diskPrefix) => ({ diskPrefix, prefix: area.prefix }));
  });
  const covering = places.filter(({ diskPrefix }) => fileUrl.startsWith(diskPrefix));
  const [innermost] = covering.sort((a, b) => b.diskPrefix.length - a.diskPrefix.length);
  return innermost ? innermost.prefix + fileUrl.slice(innermost.diskPrefix.length) : fileUrl;
}
