/** Facets as callers know them: their names, the folders that they look into, and the filter for each value. */
import { normalizeUrl } from '../core/url.js';
import type { FacetField, Facets, FacetValue } from '../engine/engine.js';
import { attributeNameOf } from '../engine/fields.js';
import type { Scope } from '../engine/principal.js';
import { writeAttributeFilter, writeBuiltInFilter } from '../query/filter-syntax.js';
import type { Query } from '../query/tree.js';
import type { Access } from './access.js';
import { addressOf } from './results/address.js';

const BUILT_IN_FACETS = new Set(['area', 'folder', 'mime', 'lang', 'year']);
/** With more areas than this side by side, there is no folder facet until a folder is chosen. */
const MAX_PARENT_FOLDERS = 20;

/** An attribute that shares the name of a built-in facet is told from it by a `#`. */
function facetName(field: FacetField): string {
  const name = attributeNameOf(field);
  if (name === undefined) return field === 'language' ? 'lang' : field;
  return BUILT_IN_FACETS.has(name) ? `#${name}` : name;
}

/** The commonest values of each. A folder is given by its address, as results show it. */
export function nameFacets(
  facets: Facets,
  limit: number,
  access: Access,
): Record<string, readonly FacetValue[]> {
  const shown = ({ value, count }: FacetValue) => {
    const area = access.areaOf(value);
    return area ? { value: addressOf(value, area).replace(/(?<=.)[\\/]$/, ''), count } : [];
  };
  return Object.fromEntries(
    Object.entries(facets).map(([field, values = []]) => {
      const commonest = values.slice(0, limit);
      return [facetName(field as FacetField), field === 'folder' ? commonest.flatMap(shown) : commonest];
    }),
  );
}

/** The query that keeps only the documents counted under this value of this facet. */
export function facetFilter(facet: string, value: string): string {
  if (facet === 'year') return writeBuiltInFilter('date', value);
  // A quoted Windows path has no escapes, so it cannot hold a quote.
  if (facet === 'folder' && value.includes('"'))
    return writeBuiltInFilter(facet, value.replaceAll('\\', '/'));
  if (BUILT_IN_FACETS.has(facet)) return writeBuiltInFilter(facet, value);
  return writeAttributeFilter(facet.replace(/^#/, ''), value);
}

/** The addresses, with no scheme, of the folders that a query asks for. */
function foldersIn(query: Query | undefined): string[] {
  if (query?.kind === 'weighted') return foldersIn(query.child);
  if (query?.kind === 'group') return [...query.required, ...query.optional].flatMap(foldersIn);
  const isFolder =
    query?.kind === 'filter' && query.field === 'url' && query.isPrefix && query.value.endsWith('/');
  return isFolder ? [query.value] : [];
}

const topFolders = new WeakMap<Scope, string[]>();

function topFoldersOf(areas: Scope): string[] {
  let tops = topFolders.get(areas);
  if (!tops) {
    tops = [];
    // In this order, a folder comes just before all that lie in it.
    for (const prefix of areas
      .filter((area) => area.isVisible)
      .map((area) => area.prefix)
      .sort()) {
      if (prefix.endsWith('/') && !prefix.startsWith(tops.at(-1) ?? ' ')) tops.push(prefix);
    }
    topFolders.set(areas, tops);
  }
  return tops;
}

/** The folder facet looks into the innermost folders that the queries ask for, or else into the areas. */
export function parentFoldersFor(queries: readonly (Query | undefined)[], areas: Scope): string[] {
  const tops = topFoldersOf(areas);
  const asked = new Set<string>();
  for (const address of queries.flatMap(foldersIn)) {
    for (const top of tops) {
      const url = top.slice(0, top.indexOf('//') + 2) + address;
      if (url.startsWith(top) && normalizeUrl(url) === url) asked.add(url);
    }
  }
  const innermost = [...asked].filter(
    (url, _, all) => !all.some((other) => other !== url && other.startsWith(url)),
  );
  const parents = innermost.length > 0 ? innermost : tops;
  return parents.length <= MAX_PARENT_FOLDERS ? parents : [];
}
