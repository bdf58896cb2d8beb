import type { FacetField, Facets, FacetValue } from '../engine/engine.js';
import { attributeNameOf } from '../engine/fields.js';
import { writeAttributeFilter, writeBuiltInFilter } from '../query/filter-syntax.js';

const BUILT_IN_FACETS = new Set(['area', 'mime', 'lang', 'year']);

/** An attribute that shares the name of a built-in facet is told from it by a `#`. */
function facetName(field: FacetField): string {
  const name = attributeNameOf(field);
  if (name === undefined) return field === 'language' ? 'lang' : field;
  return BUILT_IN_FACETS.has(name) ? `#${name}` : name;
}

export function nameFacets(facets: Facets): Record<string, readonly FacetValue[]> {
  const fields = Object.keys(facets) as FacetField[];
  return Object.fromEntries(fields.map((field) => [facetName(field), facets[field] ?? []]));
}

/** The query that keeps only the documents counted under this value of this facet. */
export function facetFilter(facet: string, value: string): string {
  if (facet === 'year') return writeBuiltInFilter('date', value);
  if (BUILT_IN_FACETS.has(facet)) return writeBuiltInFilter(facet, value);
  return writeAttributeFilter(facet.replace(/^#/, ''), value);
}
