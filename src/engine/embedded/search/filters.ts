/** Filters test a document's columns. A value that many documents share is compared once for them all. */
import type { DateFilter, Filter } from '../../../query/tree.js';
import { filterAccepts, reverseHost } from '../../fields.js';
import type { Scope } from '../../principal.js';
import type { LabelSets } from '../segment/columns.js';
import type { Leaf } from './corpus.js';
import { FilterScorer, MATCHES_NOTHING, type Scorer } from './scorers.js';

/** `areaOf` has the area of each document in the leaf. */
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
    const isAccepted = Uint8Array.from(areas, ({ name }) => Number(filterAccepts(filter, name)));
    return ordinalScorer(isAccepted, areaOf);
  }
  const { ordinals, sets } = leaf.segment.column('labels');
  const isAccepted = new Uint8Array(sets.count);
  for (const list of acceptedSets(filter, sets)) for (const set of list) isAccepted[set] = 1;
  return ordinalScorer(isAccepted, ordinals);
}

/** For each value of a field, in lower case, the sets of labels that have it. */
type SetsByValue = Map<string, number[]>;

/** With authors and years, a segment has nearly as many sets as documents, which is too many to test each time. */
const invertedFields = new WeakMap<LabelSets, Map<string, SetsByValue>>();

function invert({ count, starts, members, labels }: LabelSets, field: string): SetsByValue {
  const byValue: SetsByValue = new Map();
  const lists = labels.map(([own, value]) => {
    if (own !== field) return undefined;
    const list = byValue.get(value.toLowerCase()) ?? [];
    byValue.set(value.toLowerCase(), list);
    return list;
  });
  if (byValue.size === 0) return byValue;
  for (let set = 0; set < count; set++) {
    for (let index = starts[set]; index < starts[set + 1]; index++) lists[members[index]]?.push(set);
  }
  return byValue;
}

function setsByValueOf(sets: LabelSets, field: string): SetsByValue {
  const byField = invertedFields.get(sets) ?? new Map<string, SetsByValue>();
  invertedFields.set(sets, byField);
  const byValue = byField.get(field) ?? invert(sets, field);
  // A query may name any field, and only those that exist are worth their memory.
  if (byValue.size > 0) byField.set(field, byValue);
  return byValue;
}

/** One list for each value that the filter accepts. */
function acceptedSets(filter: Filter, sets: LabelSets): number[][] {
  const isReversed = filter.field === 'rhost';
  const byValue = setsByValueOf(sets, isReversed ? 'host' : filter.field);
  if (!filter.isPrefix && !isReversed) return [byValue.get(filter.value.toLowerCase()) ?? []];
  const accepted: number[][] = [];
  for (const [value, list] of byValue) {
    if (filterAccepts(filter, isReversed ? reverseHost(value) : value)) accepted.push(list);
  }
  return accepted;
}

function ordinalScorer(isAccepted: Uint8Array, ordinals: Int32Array): Scorer {
  return isAccepted.includes(1)
    ? new FilterScorer((document) => isAccepted[ordinals[document]] === 1)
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
