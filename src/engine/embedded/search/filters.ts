import type { DateFilter, Documents, Filter } from '../../../query/tree.js';
import { filterAccepts, reverseHost } from '../../fields.js';
import type { CorpusPart } from './corpus.js';
import { allocateMatches, append, type Matches } from './matches.js';
import type { View } from './view.js';

/** Tests a document by its number in the segment. */
type DocumentTest = (local: number) => boolean;

export function applyFilter(filter: Filter | DateFilter, view: View, within: Matches): Matches {
  const passed = allocateMatches(within.count);
  view.documents.corpus.forEachPart(within, (part, from, to) => {
    const passes = testOf(filter, view, part);
    for (let index = from; index < to; index++) {
      const document = within.documents[index];
      if (passes(document - part.base)) append(passed, document, 0);
    }
  });
  return passed;
}

export function matchIds({ scores }: Documents, view: View, within: Matches): Matches {
  const passed = allocateMatches(Math.min(within.count, scores.size));
  view.documents.corpus.forEachPart(within, ({ segment, base }, from, to) => {
    for (const document of within.documents.subarray(from, to)) {
      const score = scores.get(segment.columns.ids[document - base]);
      if (score !== undefined) append(passed, document, score * view.documents.boosts[document]);
    }
  });
  return passed;
}

function testOf(filter: Filter | DateFilter, view: View, part: CorpusPart): DocumentTest {
  if (filter.kind === 'date') {
    const { modified } = part.segment.columns;
    return (local) => modified[local] >= filter.from && modified[local] <= filter.to;
  }
  if (filter.field === 'area') {
    const accepted = view.scope.map((area) => filterAccepts(filter, area.name));
    return (local) => accepted[view.areas[part.base + local]];
  }
  return filter.field === 'url' ? addressTest(filter, part) : labelTest(filter, part);
}

function addressTest({ value, isPrefix }: Filter, { segment }: CorpusPart): DocumentTest {
  const { addresses } = segment;
  const wanted = value.toLowerCase();
  const { start, end } = isPrefix ? addresses.startingWith(wanted) : addresses.equalTo(wanted);
  const accepted = new Uint8Array(segment.documentCount);
  for (let entry = start; entry < end; entry++) accepted[addresses.valueAt(entry)] = 1;
  return (local) => accepted[local] === 1;
}

function labelTest(filter: Filter, { segment }: CorpusPart): DocumentTest {
  const { all, sets } = segment.labels;
  const acceptedLabels = all.map(([field, value]) => {
    if (filter.field === 'rhost') return field === 'host' && filterAccepts(filter, reverseHost(value));
    return field === filter.field && filterAccepts(filter, value);
  });
  const acceptedSets = sets.map((set) => set.some((label) => acceptedLabels[label]));
  const { labelSets } = segment.columns;
  return (local) => acceptedSets[labelSets[local]];
}
