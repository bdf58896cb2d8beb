import { createRequire } from 'node:module';
import { withoutFragment } from '../../src/core/route.js';
import { escapeBytes, isFileUrl, normalizeUrl, originOf, splitQuery } from '../../src/core/url.js';

const require = createRequire(import.meta.url);

const NON_ASCII = /[\u0080-\u{10ffff}]/gu;
const EVERY_BYTE = /./gs;
/** A path that is in normal form as it stands, with no dot segment. */
const PLAIN_PATH = /^(?!.*\/\.)[\w~-][\w~./-]*$/;
const UP = '../';

/** Gives the normal form of a link, or undefined if it leads to no web page or file. */
export type LinkResolver = (href: string) => string | undefined;

/** Resolves the links of one page as a browser would, given its `<base href>` and its charset. */
export function linkResolver(pageUrl: string, baseHref?: string, charset?: string): LinkResolver {
  const base = (baseHref && normalizeUrl(baseHref, pageUrl)) || pageUrl;
  const queryCharset = charset && !/^utf/i.test(charset) ? charset : '';
  const resolveInFull = (reference: string) => {
    const url = normalizeUrl(queryCharset ? encodeQuery(reference, queryCharset) : reference, base);
    const leadsFromWebToDisk = url !== undefined && isFileUrl(url) && !isFileUrl(pageUrl);
    return leadsFromWebToDisk ? undefined : url;
  };
  const resolvePlain = isFileUrl(base) === isFileUrl(pageUrl) ? plainResolver(base) : undefined;
  return (href) => {
    const reference = withoutFragment(href);
    return resolvePlain?.(reference) ?? resolveInFull(reference);
  };
}

/**
 * Most links are a plain path, perhaps after some steps up, and the URL parser takes ten times as long
 * over them. This gives undefined for all others.
 */
function plainResolver(base: string): LinkResolver {
  const [address] = splitQuery(base);
  const origin = originOf(address);
  const isOnDisk = isFileUrl(origin);
  // On disk, the first segment may be a drive, which no step leaves.
  const topFolderEnd = isOnDisk ? address.indexOf('/', origin.length + 1) : origin.length;
  if (topFolderEnd < 0) return () => undefined;
  const ownFolderEnd = address.lastIndexOf('/');
  return (reference) => {
    if (!isOnDisk && reference.startsWith('/')) {
      return PLAIN_PATH.test(reference.slice(1)) ? origin + reference : undefined;
    }
    let folderEnd = ownFolderEnd;
    let pathStart = 0;
    for (; reference.startsWith(UP, pathStart); pathStart += UP.length) {
      if (folderEnd <= topFolderEnd) return undefined;
      folderEnd = address.lastIndexOf('/', folderEnd - 1);
    }
    const path = reference.slice(pathStart);
    return PLAIN_PATH.test(path) ? address.slice(0, folderEnd + 1) + path : undefined;
  };
}

/** Browsers send the path of a link in UTF-8, but its query in the charset of the page. */
function encodeQuery(reference: string, charset: string): string {
  const [address, query] = splitQuery(reference);
  if (query === '') return reference;
  return `${address}?${query.replace(NON_ASCII, (character) => encodeCharacter(character, charset))}`;
}

function encodeCharacter(character: string, charset: string): string {
  // Few links need it, and it is slow to load.
  const iconv: typeof import('iconv-lite').default = require('iconv-lite');
  if (!iconv.encodingExists(charset)) return character;
  const bytes = iconv.encode(character, charset);
  const isInCharset = iconv.decode(bytes, charset) === character;
  return isInCharset ? escapeBytes(bytes, EVERY_BYTE) : encodeURIComponent(`&#${character.codePointAt(0)};`);
}
