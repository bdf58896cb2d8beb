import { originOf, readableUrl, splitQuery, targetOf, unescapeBytes } from '../src/core/url.js';
import { prefixCovers } from '../src/core/url-prefix.js';
import type { Area } from './config.js';

/** nginx decodes a slash before it looks at the path, and IIS takes a backslash for one. */
const SEPARATOR = /\/|%2F|%5C/;
/** Java servers drop `;parameters` from a segment, and NTFS drops a stream such as `::$INDEX_ALLOCATION`. */
const IGNORED_TAIL = /;.*|:[^:]*:\$.*/s;
/** Windows drops these from the end of a name. */
const FINAL_DOTS_AND_SPACES = /(?<![. ])[. ]+$/;
/** ASP.NET takes a segment such as `(S(lit3py55t21z5v55vlm25s55))` for a session. */
const COOKIELESS_SESSION = /^\((?:[a-z]\([^()]*\))+\)$/;
/** Windows also knows `Human Resources` as `HUMANR~1`. */
const SHORT_NAME = /^([^.~]{1,6})~\d+(?:\.[^.]{1,3})?$/;

interface PathSegment {
  readonly written: string;
  readonly name: string;
}

/** A URL as the most lenient of web servers would read it. */
interface LenientUrl {
  readonly host: string;
  readonly segments: readonly PathSegment[];
  readonly query: string;
}

/** The host and the port, without the scheme, since http and https are mostly one site. */
export function siteOf(url: string): string {
  return originOf(url).replace(/^https?:\/\/|\.(?=(?::\d+)?$)/g, '');
}

function readLeniently(url: string): LenientUrl {
  const [path, query] = splitQuery(targetOf(url));
  const segments: PathSegment[] = [];
  for (const written of path.split(SEPARATOR)) {
    const text = unescapeBytes(written).toString().normalize().toLowerCase().replace(IGNORED_TAIL, '');
    const name = text.replace(FINAL_DOTS_AND_SPACES, '');
    if (text === '..') segments.pop();
    else if (name !== '' && !COOKIELESS_SESSION.test(name)) segments.push({ written, name });
  }
  return { host: siteOf(url), segments, query };
}

const lenientPrefixes = new WeakMap<Area, LenientUrl>();

function lenientPrefixOf(area: Area): LenientUrl {
  const lenient = lenientPrefixes.get(area) ?? readLeniently(area.prefix);
  lenientPrefixes.set(area, lenient);
  return lenient;
}

function standsFor(typed: string, name: string): boolean {
  const beginning = SHORT_NAME.exec(typed)?.[1];
  return typed === name || (beginning !== undefined && name.replace(/[. ]/g, '').startsWith(beginning));
}

/** What a parameter has after one of a prefix, such as `/Pay` in `title=hr/Pay`. Undefined if it is another. */
function restOfParameter(parameter: string, ofPrefix: string): string | undefined {
  const [typed, wanted] = [parameter, ofPrefix].map((text) => readableUrl(text).toLowerCase());
  if (!prefixCovers(wanted, typed)) return undefined;
  const steps = wanted.replace(/\/$/, '').split('/').length;
  const below = parameter.split(/\/|%2F/).slice(steps);
  return (wanted.endsWith('/') ? below : ['', ...below]).join('/');
}

/** The same for a whole query, whose parameters may come in any order and among others. Those others are dropped. */
function restOfQuery(query: string, prefixQuery: string): string | undefined {
  const parameters = query.split('&');
  let rest: string | undefined;
  for (const wanted of prefixQuery.split('&')) {
    rest = parameters
      .map((parameter) => restOfParameter(parameter, wanted))
      .find((each) => each !== undefined);
    if (rest === undefined) break;
  }
  return rest;
}

function covers(outer: LenientUrl, { host, segments, query }: LenientUrl): boolean {
  if (outer.host !== host || outer.segments.length > segments.length) return false;
  if (!outer.segments.every(({ name }, index) => standsFor(segments[index].name, name))) return false;
  if (outer.query === '') return true;
  return outer.segments.length === segments.length && restOfQuery(query, outer.query) !== undefined;
}

/** The URL with this area's prefix in place of its own beginning. */
function respelled(url: string, { segments, query }: LenientUrl, area: Area): string {
  const beginning = lenientPrefixOf(area);
  if (beginning.query !== '') return area.prefix + (restOfQuery(query, beginning.query) ?? '');
  const rest = segments.slice(beginning.segments.length).map(({ written }) => written);
  const finalSlash = splitQuery(url)[0].endsWith('/') ? [''] : [];
  const path = [area.prefix.replace(/\/$/, ''), ...rest, ...finalSlash].join('/');
  return (rest.length === 0 && area.prefix.endsWith('/') ? area.prefix : path) + (query && `?${query}`);
}

/**
 * Web servers give one page under many spellings, so `/HR/pay` or `/hr;x/pay` would bring a page of the
 * closed area `/hr/` into the open one around it. For such a URL, this gives `/hr/pay`.
 */
export function closedSpellingOf(url: string, area: Area, areas: readonly Area[]): string | undefined {
  const closedAreas = areas.filter(({ access }) => access !== 'Everyone' && access !== area.access);
  if (closedAreas.length === 0) return undefined;
  const lenient = readLeniently(url);
  const own = lenientPrefixOf(area);
  // The URL's own area decides, if it lies within the closed one and the path does not climb out of it.
  const isOverruled = (closed: LenientUrl) => covers(closed, own) && covers(own, lenient);
  const closed = closedAreas.find(
    (other) => covers(lenientPrefixOf(other), lenient) && !isOverruled(lenientPrefixOf(other)),
  );
  return closed && respelled(url, lenient, closed);
}
