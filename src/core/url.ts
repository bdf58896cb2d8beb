import { join, sep } from 'node:path';
import { domainToUnicode } from 'node:url';

/** Of documents that have an id and no address, such as the rows of a table. */
const RECORD_SCHEME = 'source:';
const SCHEMES = new Set(['http:', 'https:', 'file:', 'smb:', RECORD_SCHEME]);

/** An escape, or a character that RFC 3986 wants escaped but the URL parser lets through. */
const ESCAPE_OR_UNSAFE = /%[\da-f]{2}|[^\w\-.~!$&'()*+,;=:@/?]/giu;
const ESCAPE_RUN = /(?:%[\da-f]{2})+/gi;
const PUNYCODE_HOST = /(?<=^https?:\/\/)(?=[^/]*xn--)[\w.-]+/;
const UNRESERVED = /^[\w\-.~]$/;
/** What cannot stand bare in the path of a URL, when the path is read as one byte a character. */
const UNSAFE_PATH_BYTE = /[^\w\-.~!$&'()*+,;=:@/]/g;

const TRACKING_PARAMETER =
  /^(?:utm_\w+|[gdy]clid|ysclid|fbclid|msclkid|_openstat|_ga|_gl|mc_[ce]id|igshid)(?:=|$)/i;
const SESSION_PARAMETER = /^(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken)(?:=|$)/i;
/** These names also select content on some sites, so only a value that looks like a token counts. */
const TOKEN_PARAMETER = /^(?:sid|sessid|session_?id)=[\da-z]{26,}$/i;
const SESSION_IN_PATH = /(?<!\/\.\.?);jsessionid=[^/;]*/gi;

/**
 * The one spelling of a URL that is stored, compared and requested. It has no fragment, user name,
 * default port, dot segment, tracking or session parameter; its host is in lower-case ASCII; and it
 * has one spelling of each escape. Undefined for an invalid URL, and for a scheme that no source has.
 */
export function normalizeUrl(input: string, base?: string): string | undefined {
  const url = URL.parse(input, base);
  if (url === null || !SCHEMES.has(url.protocol)) return undefined;
  if (isFileUrl(url.protocol)) return normalizeFileUrl(url);
  if (url.protocol === RECORD_SCHEME) return `${RECORD_SCHEME}//${normalizeEscapes(url.host + url.pathname)}`;
  const path = normalizeEscapes(url.pathname).replace(SESSION_IN_PATH, '');
  const address = `${url.protocol}//${url.host}${path}`;
  return url.search === '' ? address : withoutParameters(address + normalizeEscapes(url.search), isNoise);
}

/** No file name holds a slash, and decoding an escaped one could make a `..` segment. */
function normalizeFileUrl({ protocol, host, pathname, search }: URL): string | undefined {
  if (/%2f/i.test(pathname)) return undefined;
  const message = mailboxUrlOf(search) === undefined ? '' : search;
  return `${protocol}//${host.toLowerCase()}${encodePath(unescapeBytes(pathname || '/'))}${message}`;
}

/** Gives a path or a query one spelling: `%7e` becomes `~`, and `я` and `%d1%8f` become `%D1%8F`. */
export function normalizeEscapes(text: string): string {
  return text.replace(ESCAPE_OR_UNSAFE, (match) => {
    const isEscape = match.length === 3;
    if (!isEscape) return encodeURIComponent(match.toWellFormed());
    const character = String.fromCharCode(Number.parseInt(match.slice(1), 16));
    return UNRESERVED.test(character) ? character : match.toUpperCase();
  });
}

/** Drops the `name=value` pairs that `isUnwanted` picks, and keeps the order of the rest. */
export function withoutParameters(url: string, isUnwanted: (pair: string) => boolean): string {
  const [address, query] = splitQuery(url);
  const kept = query.split('&').filter((pair) => pair !== '' && !isUnwanted(pair));
  return kept.length === 0 ? address : `${address}?${kept.join('&')}`;
}

function isNoise(pair: string): boolean {
  return TRACKING_PARAMETER.test(pair) || SESSION_PARAMETER.test(pair) || TOKEN_PARAMETER.test(pair);
}

/** What stands before the first `?`, and what stands after it. */
export function splitQuery(url: string): [address: string, query: string] {
  const mark = url.indexOf('?');
  return mark < 0 ? [url, ''] : [url.slice(0, mark), url.slice(mark + 1)];
}

/** All up to the last slash of the path. */
export function folderUrlOf(url: string): string {
  const [address] = splitQuery(url);
  return address.slice(0, address.lastIndexOf('/') + 1);
}

export function withFinalSlash(url: string): string {
  return url.endsWith('/') ? url : `${url}/`;
}

/** The prefix of an area whose documents have ids and no addresses: `source://tickets/`. */
export function recordPrefix(areaName: string): string {
  return `${RECORD_SCHEME}//${encodeURIComponent(areaName.toLowerCase().toWellFormed())}/`;
}

/** Different ids give different URLs. A `~` goes before an id of dots, which would be a step in the path. */
export function recordUrl(prefix: string, id: string): string {
  return prefix + (/^~*\.\.?$/.test(id) ? '~' : '') + encodeURIComponent(id.toWellFormed());
}

/** The reverse of `recordUrl`. */
export function recordIdOf(prefix: string, url: string): string {
  return unescapeBytes(url.slice(prefix.length).replace(/^~(?=~*\.\.?$)/, '')).toString();
}

export function isRecordUrl(url: string): boolean {
  return url.startsWith(RECORD_SCHEME);
}

export function isSmbUrl(url: string): boolean {
  return url.startsWith('smb:');
}

/** Of a file on a disk or a share. A browser cannot follow a link to it. */
export function isFileUrl(url: string): boolean {
  return url.startsWith('file:') || isSmbUrl(url);
}

/** The URL of a UNC path such as `\\files\docs\a.txt`, with either kind of slash. Undefined for any other text. */
export function smbUrlOf(path: string): string | undefined {
  const [, host, below] = /^[\\/]{2}([^\\/@?#]+)([\\/].*)?$/.exec(path) ?? [];
  return host && normalizeUrl(`smb://${host}${encodePath((below ?? '').replace(/[\\/]+/g, '/'))}`);
}

/** The root of the share that an `smb:` URL lies in. */
export function shareUrlOf(url: string): string {
  return url.slice(0, url.indexOf('/', originOf(url).length + 1) + 1);
}

/** An `smb:` URL as people type it into Explorer. */
export function uncPathOf(url: string): string {
  return readableUrl(url.slice('smb:'.length)).replaceAll('/', '\\');
}

/** Equal for two URLs that a file server, which ignores letter case, takes for the same. */
export function caselessPathOf(url: string): string {
  return readableUrl(url).normalize().toLowerCase();
}

/** The scheme, host and port of a URL in normal form. */
export function originOf(url: string): string {
  return url.slice(0, url.indexOf('/', url.indexOf('//') + 2));
}

/** The path and the query of a URL in normal form. */
export function targetOf(url: string): string {
  return url.slice(originOf(url).length);
}

/** A path, or the raw bytes of one, as the path of a URL in normal form. */
export function encodePath(path: string | Uint8Array): string {
  return escapeBytes(Buffer.from(path), UNSAFE_PATH_BYTE);
}

/** Writes bytes as text, with an escape for each that `unsafe` (a global pattern) matches. */
export function escapeBytes(bytes: Buffer, unsafe: RegExp): string {
  const toEscape = (byte: string) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return bytes.toString('latin1').replace(unsafe, toEscape);
}

/** The bytes that a piece of a URL in normal form stands for. */
export function unescapeBytes(text: string): Buffer {
  if (!text.includes('%')) return Buffer.from(text, 'latin1');
  const toBytes = (escapes: string) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString('latin1');
  return Buffer.from(text.replace(ESCAPE_RUN, toBytes), 'latin1');
}

/** The URL of an absolute path. Pass bytes for a name that is not UTF-8. A final slash is kept. */
export function fileUrlOf(path: string | Uint8Array): string {
  const encoded = encodePath(path);
  if (process.platform !== 'win32') return `file://${encoded}`;
  const slashed = encoded.replaceAll('%5C', '/');
  return slashed.startsWith('//') ? `file:${slashed}` : `file:///${slashed}`;
}

/** With a final slash, so that it is a prefix of all that lies in the folder. */
export function prefixOfFolder(folder: string): string {
  return fileUrlOf(join(folder, sep));
}

/** The path of a `file:` URL, as bytes, because not every name is UTF-8. `node:fs` accepts them. */
export function filePathOf(url: string): Buffer {
  const path = targetOf(url);
  if (process.platform !== 'win32') return unescapeBytes(path);
  const isOnShare = originOf(url) !== 'file://';
  return unescapeBytes(isOnShare ? url.slice('file:'.length) : path.slice(1));
}

/**
 * A URL, or a piece of one, for people to read; it may no longer work as a link. Escapes stay where
 * they are not UTF-8, or hide a control character.
 */
export function readableUrl(url: string): string {
  if (!url.includes('%') && !url.includes('xn--')) return url;
  const withHost = url.replace(PUNYCODE_HOST, (host) => domainToUnicode(host) || host);
  return withHost.replace(ESCAPE_RUN, (escapes) => {
    const text = unescapeBytes(escapes).toString();
    return /[\p{Cc}\p{Bidi_Control}\uFFFD]/u.test(text) ? escapes : text;
  });
}

/** The decoded path of a URL below a prefix that covers it. */
export function pathBelow(prefix: string, url: string): string {
  const [path] = splitQuery(url.slice(prefix.length));
  return readableUrl(path).replace(/^\/+/, '');
}

/** Between the URL of a mailbox and the key of one of its messages. */
export const MESSAGE_QUERY = '?message=';

/** The URL of the mailbox, if this one has the form of a message's. */
export function mailboxUrlOf(url: string): string | undefined {
  return url.includes(MESSAGE_QUERY) ? /^([^?]*)\?message=[\da-f-]+$/.exec(url)?.[1] : undefined;
}
