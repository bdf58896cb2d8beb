import type { Grouping, Order } from '../../engine.js';
import { compareStrings } from '../../fields.js';
import { Heap } from '../heap.js';
import type { Corpus, CorpusPart } from './corpus.js';
import type { Matches } from './matches.js';
import type { View } from './view.js';

/** Picks the first matches in a request's order. A match is known by its index in `matches`. */
export class Ordering {
  /** One for each match. The greatest comes first. */
  private readonly keys: Float64Array;

  /** For relevance it reads the scores as they are at each call. */
  constructor(
    private readonly corpus: Corpus,
    private readonly matches: Matches,
    order: Order,
  ) {
    this.keys =
      order === 'relevance' ? matches.scores : dateKeys(corpus, matches, order === 'newest' ? 1 : -1);
  }

  /** The first `limit` of all the matches. */
  first(limit: number): number[] {
    const finalists: number[] = [];
    const least = nthGreatest(this.keys, this.matches.count, limit);
    this.corpus.forEachPart(this.matches, (part, from, to) => {
      for (const index of this.firstInPart(part, from, to, limit, least).items) finalists.push(index);
    });
    return this.sort(finalists).slice(0, limit);
  }

  sort(indexes: number[]): number[] {
    return indexes.sort((first, second) => this.compare(first, second));
  }

  compare(first: number, second: number): number {
    const { keys, corpus } = this;
    if (keys[first] !== keys[second]) return keys[first] > keys[second] ? -1 : 1;
    const firstDocument = this.matches.documents[first];
    const secondDocument = this.matches.documents[second];
    const firstPart = corpus.partOf(firstDocument);
    const secondPart = corpus.partOf(secondDocument);
    if (firstPart === secondPart)
      return urlRank(firstPart, firstDocument) - urlRank(firstPart, secondDocument);
    return compareStrings(
      firstPart.segment.urlOf(firstDocument - firstPart.base),
      secondPart.segment.urlOf(secondDocument - secondPart.base),
    );
  }

  /** Within one segment a tie costs no reading of URLs. The heap's top is the last that it holds. */
  private firstInPart(
    part: CorpusPart,
    from: number,
    to: number,
    limit: number,
    least: number,
  ): Heap<number> {
    const { keys } = this;
    const { documents } = this.matches;
    const comesLater = (first: number, second: number): boolean => {
      if (keys[first] !== keys[second]) return keys[first] < keys[second];
      return urlRank(part, documents[first]) > urlRank(part, documents[second]);
    };
    const best = new Heap(comesLater);
    for (let index = from; index < to; index++) {
      if (keys[index] < least) continue;
      if (best.size < limit) best.push(index);
      else if (comesLater(best.top, index)) best.replaceTop(index);
    }
    return best;
  }
}

/** Of the first `count` values. Negative infinity if they are too few. */
export function nthGreatest(values: Float64Array, count: number, nth: number): number {
  if (count < nth) return Number.NEGATIVE_INFINITY;
  const greatest = new Heap<number>((first, second) => values[first] < values[second]);
  for (let index = 0; index < nth; index++) greatest.push(index);
  let least = values[greatest.top];
  for (let index = nth; index < count; index++) {
    if (values[index] <= least) continue;
    greatest.replaceTop(index);
    least = values[greatest.top];
  }
  return least;
}

function urlRank({ segment, base }: CorpusPart, document: number): number {
  return segment.columns.urlRanks[document - base];
}

function dateKeys(corpus: Corpus, matches: Matches, sign: number): Float64Array {
  const keys = new Float64Array(matches.count);
  corpus.forEachPart(matches, ({ segment, base }, from, to) => {
    const { modified } = segment.columns;
    for (let index = from; index < to; index++) {
      const time = modified[matches.documents[index] - base];
      keys[index] = Number.isNaN(time) ? Number.NEGATIVE_INFINITY : sign * time;
    }
  });
  return keys;
}

export interface MatchGroup {
  readonly name: string;
  total: number;
  /** Its first matches, in order. */
  readonly indexes: number[];
}

/** All the groups, in the order of their first matches. */
export function groupMatches(
  view: View,
  matches: Matches,
  ordering: Ordering,
  grouping: Grouping,
): MatchGroup[] {
  const groups = new Map<string, MatchGroup>();
  view.documents.corpus.forEachPart(matches, (part, from, to) => {
    const nameOf = groupNamer(view, part, grouping.by);
    for (let index = from; index < to; index++) {
      const name = nameOf(matches.documents[index]);
      const group = groups.get(name) ?? { name, total: 0, indexes: [] };
      if (group.total++ === 0) groups.set(name, group);
      const { indexes } = group;
      let place = indexes.length;
      while (place > 0 && ordering.compare(index, indexes[place - 1]) < 0) place--;
      if (place === grouping.hitsPerGroup) continue;
      indexes.splice(place, 0, index);
      indexes.length = Math.min(indexes.length, grouping.hitsPerGroup);
    }
  });
  return [...groups.values()].sort((first, second) => ordering.compare(first.indexes[0], second.indexes[0]));
}

export function groupNamer(
  view: View,
  { segment, base }: CorpusPart,
  by: Grouping['by'],
): (document: number) => string {
  if (by === 'area') return (document) => view.scope[view.areas[document]].name;
  const { all, sets } = segment.labels;
  const hosts = sets.map(
    (set) => set.map((label) => all[label]).find(([field]) => field === 'host')?.[1] ?? '',
  );
  return (document) => hosts[segment.columns.labelSets[document - base]];
}
