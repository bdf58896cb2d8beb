import type { FacetField, Facets } from '../../engine.js';
import { commonestValues, isFacetField } from '../../fields.js';
import type { CorpusPart } from './corpus.js';
import type { Matches } from './matches.js';
import type { View } from './view.js';

export function countFacets(view: View, matches: Matches): Facets {
  const counts = new Map<FacetField, Map<string, number>>();
  const add = (field: FacetField, value: string, count: number): void => {
    if (count === 0) return;
    const values = counts.get(field) ?? new Map<string, number>();
    counts.set(field, values.set(value, (values.get(value) ?? 0) + count));
  };

  const areaCounts = new Int32Array(view.scope.length);
  for (let index = 0; index < matches.count; index++) areaCounts[view.areas[matches.documents[index]]]++;
  for (const [area, { name }] of view.scope.entries()) add('area', name, areaCounts[area]);

  view.documents.corpus.forEachPart(matches, (part, from, to) => {
    const labelCounts = countLabels(part, matches.documents.subarray(from, to));
    const { all } = part.segment.labels;
    for (let label = 0; label < all.length; label++) {
      const [field, value] = all[label];
      if (isFacetField(field)) add(field as FacetField, value, labelCounts[label]);
    }
  });

  const facets: Facets = {};
  for (const field of [...counts.keys()].sort())
    facets[field] = commonestValues(counts.get(field) ?? new Map());
  return facets;
}

function countLabels({ segment, base }: CorpusPart, documents: Int32Array): Int32Array {
  const { all, sets } = segment.labels;
  const { labelSets } = segment.columns;
  const setCounts = new Int32Array(sets.length);
  for (let index = 0; index < documents.length; index++) setCounts[labelSets[documents[index] - base]]++;
  const labelCounts = new Int32Array(all.length);
  for (let set = 0; set < sets.length; set++) {
    if (setCounts[set] === 0) continue;
    for (const label of sets[set]) labelCounts[label] += setCounts[set];
  }
  return labelCounts;
}
