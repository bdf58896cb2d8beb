/** Sites that scripts build name their pages in the fragment, as in `/#/deploy`. Such a route is part of a page's URL. */
import { normalizeEscapes, normalizeUrl } from './url.js';

/** `#/` alone is the page itself, and `#!` a link that does nothing. */
const ROUTE = /^[^#]*#((?:!?\/|!)[^#/?][^#]*|!?\/\?[^#]+)/;

export function withoutFragment(href: string): string {
  const fragment = href.indexOf('#');
  return fragment < 0 ? href : href.slice(0, fragment);
}

/** The route of a link in normal form, with its `#`. Empty if its fragment is no route. */
export function routeOf(href: string): string {
  const route = href.includes('#') ? ROUTE.exec(href.trim())?.[1] : undefined;
  return route === undefined ? '' : `#${normalizeEscapes(route)}`;
}

/** As `normalizeUrl`, for what may be the URL of a document: a route is kept. */
export function normalizePageUrl(input: string, base?: string): string | undefined {
  const url = normalizeUrl(input, base);
  return url?.startsWith('http') ? url + routeOf(input) : url;
}
