import { facetFilter } from '../../search/facets.js';
import type { SearchResponse } from '../../search/types.js';
import { kindOf } from './document-kinds.js';
import type { Messages } from './messages/en.js';

const VALUES_SHOWN = 8;
const FIRST_FACETS = ['area', 'folder', 'mime', 'lang', 'year'];

function titleOf(facet: string, { facets }: Messages): string {
  return Object.hasOwn(facets, facet) ? facets[facet as keyof typeof facets] : facet.replace(/^#/, '');
}

function labelOf(facet: string, value: string, t: Messages): string {
  if (facet === 'mime') return kindOf(value, t).label;
  if (facet === 'folder') return value.split(/[\\/]/).at(-1) ?? value;
  return facet === 'lang' ? t.format.languageName(value) : value;
}

/** Each choice links to the same search with its filter added, or taken off again. */
export function facetViews(
  { facets, total }: SearchResponse,
  filters: readonly string[],
  t: Messages,
  hrefWith: (filters: readonly string[]) => string,
) {
  function choicesOf(facet: string) {
    const values = facets[facet].map(({ value, count }) => {
      const filter = facetFilter(facet, value);
      return { value, count, filter, isChosen: filters.includes(filter) };
    });
    // A value that every result has would narrow nothing.
    const shown = values.filter(
      ({ count, isChosen }, rank) => isChosen || (count < total && rank < VALUES_SHOWN),
    );
    if (facet === 'year') shown.sort((a, b) => Number(b.value) - Number(a.value));
    return shown.map(({ value, count, filter, isChosen }) => ({
      label: labelOf(facet, value, t),
      count: t.format.number(count),
      isChosen,
      href: hrefWith(isChosen ? filters.filter((other) => other !== filter) : [...filters, filter]),
    }));
  }

  const names = new Set([...FIRST_FACETS.filter((name) => name in facets), ...Object.keys(facets)]);
  return [...names]
    .map((facet) => ({ title: titleOf(facet, t), choices: choicesOf(facet) }))
    .filter(({ choices }) => choices.length > 0);
}
