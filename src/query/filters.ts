/**
 * Filters: what each name means. A filter becomes comparisons
 * of whole values or of their beginnings: `site:example.com` is that host, or a reversed host that begins `com.example.`.
 */
import { createRequire } from 'node:module';
import { domainToASCII } from 'node:url';
import { tokenize } from '../analysis/tokens.js';
import { normalizeUrl, readableUrl } from '../core/url.js';
import { allOf, anyOf } from './build.js';
import { parseDateFilter } from './dates.js';
import type { Filter, FilterField, Query } from './tree.js';

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;

/** A filter's value with its quotes and escapes taken away. */
export interface FilterValue {
  readonly value: string;
  /** It ended in `*`. */
  readonly isPrefix: boolean;
}

/** An area's URL, and what results show in its place. */
export interface ShownArea {
  readonly prefix: string;
  readonly displayPrefix?: string;
}

export interface FilterContext {
  /** The names that filter when written as `name:value`. */
  readonly attributes: ReadonlySet<string>;
  readonly areas: readonly ShownArea[];
}

function filter(field: FilterField, value: string, isPrefix = false): Filter {
  return { kind: 'filter', field, value, isPrefix };
}

/** An address as the index spells it: in normal form, with no scheme. */
function spellAsIndexed(address: string): string {
  const impliedScheme = address.startsWith('/') ? 'file://' : 'http://';
  const url = normalizeUrl(SCHEME.test(address) ? address : impliedScheme + address);
  return url?.replace(SCHEME, '') ?? address;
}

export function urlFilter({ value, isPrefix }: FilterValue): Query {
  const typed = value.replace(SCHEME, '');
  const spellings = new Set([typed, spellAsIndexed(value)]);
  return anyOf([...spellings].map((spelling) => filter('url', spelling, isPrefix)));
}

/** The same for `\\files\share` and `smb://files/share`: with no root, and one slash for any run of either kind. */
function withPlainSlashes(address: string): string {
  return address
    .replace(SCHEME, '')
    .replace(/[\\/]+/g, '/')
    .replace(/^\//, '');
}

/** Results show a file's path decoded, so its `#`, `?` and `%` are parts of its name. */
function escapePath(path: string): string {
  return path.replace(/[#?%]/g, encodeURIComponent);
}

/** The documents whose address, as results show it, is this one or begins so. */
function shownAddressFilters({ value, isPrefix }: FilterValue, areas: readonly ShownArea[]): Query[] {
  const typed = withPlainSlashes(value);
  return areas.flatMap(({ prefix, displayPrefix }) => {
    if (!displayPrefix && /^https?:/.test(prefix)) return [];
    const shown = withPlainSlashes(displayPrefix ?? readableUrl(prefix)).toLowerCase();
    if (isPrefix && shown.startsWith(typed.toLowerCase())) return urlFilter({ value: prefix, isPrefix });
    if (!typed.toLowerCase().startsWith(shown)) return [];
    return urlFilter({ value: prefix + escapePath(typed.slice(shown.length)), isPrefix });
  });
}

function addressFilter(value: FilterValue, areas: readonly ShownArea[]): Query {
  return anyOf([urlFilter(value), ...shownAddressFilters(value, areas)]);
}

/** All under a folder. A path with no root may also start at the top of any area. */
function folderFilter({ value, isPrefix }: FilterValue, areas: readonly ShownArea[]): Query {
  const folder = isPrefix ? value : `${value.replace(/[\\/]+$/, '')}/`;
  const tops = /^(?:[\\/]|[a-z\d]+:)/i.test(folder) ? [] : areas;
  const below = escapePath(withPlainSlashes(folder));
  return anyOf([
    addressFilter({ value: folder, isPrefix: true }, areas),
    ...tops.map(({ prefix }) => urlFilter({ value: prefix + below, isPrefix: true })),
  ]);
}

function extensionFilter({ value, isPrefix }: FilterValue): Query {
  return filter('extension', value.replace(/^.*\./s, ''), isPrefix);
}

/** An author's whole name, or all of these words in it, in any order. */
export function authorFilter(value: FilterValue): Query {
  const forms = tokenize(value.value).map((token) => token.form);
  const words = forms.map((form, index) =>
    filter('author', form, value.isPrefix && index === forms.length - 1),
  );
  return anyOf([attributeFilter('author', value), ...(words.length > 0 ? [allOf(words)] : [])]);
}

function hostOf(address: string): string {
  const host = address.replace(SCHEME, '').replace(/(:\d+)?(\/.*)?$/s, '');
  return /^[ -~]*$/.test(host) ? host : domainToASCII(host) || host;
}

/** A host with its subdomains; with a port or a path, the documents at or below that address. */
function siteFilter({ value, isPrefix }: FilterValue): Query {
  const address = value.replace(SCHEME, '').replace(/\/$/, '');
  if (/\/|:\d+$/.test(address)) {
    const below = urlFilter({ value: isPrefix ? address : `${address}/`, isPrefix: true });
    return anyOf([urlFilter({ value: address, isPrefix: false }), below]);
  }
  const host = hostOf(address.replace(/^\*?\./, ''));
  const reversed = host.split('.').reverse().join('.');
  return anyOf([filter('host', host, isPrefix), filter('rhost', `${reversed}.`, true)]);
}

function hostFilter({ value, isPrefix }: FilterValue): Query {
  const address = value.replace(SCHEME, '').replace(/\/$/, '');
  if (/:\d+$/.test(address)) return urlFilter({ value: `${address}/`, isPrefix: true });
  return filter('host', hostOf(address), isPrefix);
}

/** Takes a media type, or the extension of a file of that type. */
function mimeFilter({ value, isPrefix }: FilterValue): Query {
  if (isPrefix || value.includes('/')) return filter('mime', value, isPrefix);
  // Its table of types is slow to load, and few queries need it.
  const mimeTypes: typeof import('mime-types') = createRequire(import.meta.url)('mime-types');
  return filter('mime', mimeTypes.lookup(value) || value);
}

/** Gives undefined for a value that the filter does not take, as in `date:soon`. */
type FilterMaker = (value: FilterValue, areas: readonly ShownArea[]) => Query | undefined;

const BUILT_IN_FILTERS = new Map<string, FilterMaker>([
  ['url', addressFilter],
  ['folder', folderFilter],
  ['filetype', extensionFilter],
  ['ext', extensionFilter],
  ['site', siteFilter],
  ['host', hostFilter],
  ['rhost', ({ value, isPrefix }) => filter('rhost', value, isPrefix)],
  ['mime', mimeFilter],
  ['lang', ({ value, isPrefix }) => filter('language', value, isPrefix)],
  ['area', ({ value, isPrefix }) => filter('area', value, isPrefix)],
  ['date', ({ value }) => parseDateFilter(value)],
]);

export function isBuiltInFilter(name: string): boolean {
  return BUILT_IN_FILTERS.has(name);
}

export function attributeFilter(name: string, { value, isPrefix }: FilterValue): Query {
  return filter(`attribute:${name}`, value, isPrefix);
}

export function builtInFilter(
  name: string,
  value: FilterValue,
  areas: readonly ShownArea[],
): Query | undefined {
  return BUILT_IN_FILTERS.get(name)?.(value, areas);
}
