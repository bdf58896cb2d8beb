/** Filters test a document's columns. A value that many documents share is compared once for them all. */
import type { DateFilter, Filter } from '../../../query/tree.js';
import { filterAccepts, type Label, reverseHost } from '../../fields.js';
import type { Scope } from '../../principal.js';
import { FilterScorer, MATCHES_NOTHING, type Scorer } from './scorers.js';
import type { Leaf } from './snapshot.js';

/** `areaOf` has the area of each document in the corpus. */
export function filterScorer(
  filter: Filter | DateFilter,
  leaf: Leaf,
  areas: Scope,
  areaOf: Int32Array,
): Scorer {
  if (filter.kind === 'date') {
    const modified = leaf.segment.column('modified');
    return new FilterScorer(
      (document) => modified[document] >= filter.from && modified[document] <= filter.to,
    );
  }
  if (filter.field === 'url') return addressScorer(filter, leaf);
  if (filter.field === 'area') {
    return ordinalScorer(
      areas.map(({ name }) => filterAccepts(filter, name)),
      areaOf.subarray(leaf.base),
    );
  }
  const { labels, values, ordinals } = leaf.segment.column('labels');
  const accepted = new Set(labels.filter((label) => acceptsLabel(filter, label)));
  return ordinalScorer(
    values.map((set) => set.some((label) => accepted.has(label))),
    ordinals,
  );
}

function acceptsLabel(filter: Filter, [field, value]: Label): boolean {
  if (filter.field === 'rhost') return field === 'host' && filterAccepts(filter, reverseHost(value));
  return field === filter.field && filterAccepts(filter, value);
}

function ordinalScorer(isAccepted: readonly boolean[], ordinals: Int32Array): Scorer {
  return isAccepted.includes(true)
    ? new FilterScorer((document) => isAccepted[ordinals[document]])
    : MATCHES_NOTHING;
}

/** The addresses with one beginning are neighbours in their table. */
function addressScorer({ value, isPrefix }: Filter, { segment }: Leaf): Scorer {
  const wanted = value.toLowerCase();
  const { start, end } = isPrefix
    ? segment.addresses.startingWith(wanted)
    : segment.addresses.equalTo(wanted);
  if (start === end) return MATCHES_NOTHING;
  const ranks = segment.column('addressRanks');
  return new FilterScorer((document) => ranks[document] >= start && ranks[document] < end);
}
