/**
 * Counts facets. A dimension gives each document of a segment an ordinal that stands for a set of labels. So a
 * match costs one increment for each dimension, and each set's labels are counted once in a window.
 */
import { LRUCache } from 'lru-cache';
import { withCapacity } from '../../../analysis/growth.js';
import { Pacer } from '../../../core/pacer.js';
import { type FacetField, type Facets, type FacetValue, MAX_FACET_VALUES } from '../../engine.js';
import { compareFacetValues, type Label } from '../../fields.js';
import type { Scope } from '../../principal.js';
import { Heap } from '../heap.js';
import { type Dimension, LabelSets } from '../segment/columns.js';
import type { Segment } from '../segment/segment.js';
import type { ScoredDocument } from './collectors.js';
import type { Leaf } from './corpus.js';
import { type FacetOrdinals, NO_FACET, UNMET } from './facet-ordinals.js';
import type { Matches } from './matches.js';

/** A dimension of one segment, with each label's `FacetOrdinals` entry. */
interface MappedDimension {
  readonly dimension: Dimension;
  readonly mapping: Int32Array;
}

/** By a set's ordinal. Between calls it is all zeros. */
let windowCounts = new Int32Array(0);

export class FacetCollector {
  /** By a leaf's index. */
  private readonly mapped: (MappedDimension[] | undefined)[] = [];
  /** The ordinals of the values that have a count. */
  private readonly met: number[] = [];
  /** By a value's ordinal: its count, and the last turn that added to it. */
  private counts = new Int32Array(0);
  private lastTurns = new Int32Array(0);
  /** A value counts once in a turn, which all the copies of one text share. */
  private turn = 0;

  constructor(
    private readonly ordinals: FacetOrdinals,
    private readonly dimensionsOf: (leaf: Leaf) => Dimension[],
  ) {}

  collect(leaf: Leaf, matches: Matches): void {
    for (const mapped of this.mappedOf(leaf)) {
      for (const set of countSets(mapped.dimension, matches)) {
        this.turn++;
        this.add(mapped, set, windowCounts[set]);
        windowCounts[set] = 0;
      }
    }
  }

  /** Copies count once under each value that any of them has. */
  collectCopies(copies: readonly ScoredDocument[]): void {
    this.turn++;
    for (const { leaf, document } of copies) {
      for (const mapped of this.mappedOf(leaf)) this.add(mapped, mapped.dimension.ordinals[document], 1);
    }
  }

  /** Gives the commonest values of each facet. */
  finish(limit = MAX_FACET_VALUES): Facets {
    const rarestFirst = (first: FacetValue, second: FacetValue) => compareFacetValues(first, second) > 0;
    const byField = new Map<string, Heap<FacetValue>>();
    for (const ordinal of this.met) {
      const [field, value] = this.ordinals.labels[ordinal];
      let kept = byField.get(field);
      if (!kept) {
        kept = new Heap(rarestFirst);
        byField.set(field, kept);
      }
      const counted = { value, count: this.counts[ordinal] };
      if (kept.size < limit) kept.push(counted);
      else if (rarestFirst(kept.top, counted)) kept.replaceTop(counted);
    }
    const facets: Facets = {};
    for (const field of [...byField.keys()].sort())
      facets[field as FacetField] = byField.get(field)?.items.sort(compareFacetValues);
    return facets;
  }

  private add({ dimension, mapping }: MappedDimension, set: number, count: number): void {
    const { members, starts, labels } = dimension.sets;
    for (let index = starts[set]; index < starts[set + 1]; index++) {
      const member = members[index];
      if (mapping[member] === UNMET) mapping[member] = this.ordinals.of(labels[member]);
      const ordinal = mapping[member];
      if (ordinal === NO_FACET) continue;
      if (ordinal >= this.counts.length) this.makeRoom();
      if (this.lastTurns[ordinal] === this.turn) continue;
      if (this.counts[ordinal] === 0) this.met.push(ordinal);
      this.counts[ordinal] += count;
      this.lastTurns[ordinal] = this.turn;
    }
  }

  private makeRoom(): void {
    const { length } = this.ordinals.labels;
    this.counts = withCapacity(this.counts, length);
    this.lastTurns = withCapacity(this.lastTurns, length);
  }

  private mappedOf(leaf: Leaf): MappedDimension[] {
    const mapped =
      this.mapped[leaf.index] ??
      this.dimensionsOf(leaf).map((dimension) => ({
        dimension,
        mapping: this.ordinals.mappingOf(dimension.sets.labels),
      }));
    this.mapped[leaf.index] = mapped;
    return mapped;
  }
}

/** Counts the matches into `windowCounts`, and gives the sets that have any. */
function countSets({ ordinals, sets }: Dimension, { documents, count }: Matches): number[] {
  windowCounts = withCapacity(windowCounts, sets.count);
  const counts = windowCounts;
  const seen: number[] = [];
  // Neighbouring documents mostly share their labels, so they are counted in runs.
  for (let start = 0, end = 0; start < count; start = end) {
    const set = ordinals[documents[start]];
    end = sets.count === 1 ? count : start + 1;
    while (end < count && ordinals[documents[end]] === set) end++;
    if (counts[set] === 0) seen.push(set);
    counts[set] += end - start;
  }
  return seen;
}

const areaSets = new WeakMap<Scope, LabelSets>();

/** A set for each area, which holds its name. */
export function areaSetsOf(areas: Scope): LabelSets {
  let sets = areaSets.get(areas);
  if (!sets) {
    const labels = areas.map(({ name }): Label => ['area', name]);
    const eachAlone = areas.map((_, area) => [area]);
    sets = new LabelSets(labels, eachAlone);
    areaSets.set(areas, sets);
  }
  return sets;
}

const REMEMBERED_FOLDER_DIMENSIONS = 4;
const URLS_BETWEEN_PAUSES = 256;
/** The name of the folder that a relative URL starts in. */
const FIRST_FOLDER = /^[^/?]*\//;

const folderDimensions = new WeakMap<Segment, LRUCache<string, Dimension>>();

/** Labels each document with the folders, directly in one of the parents, that it lies under. */
export async function folderDimension(segment: Segment, parents: readonly string[]) {
  const remembered = folderDimensions.get(segment) ?? new LRUCache({ max: REMEMBERED_FOLDER_DIMENSIONS });
  folderDimensions.set(segment, remembered);
  const key = parents.join('\n');
  const dimension = remembered.get(key) ?? (await findFolders(segment, parents));
  remembered.set(key, dimension);
  return dimension;
}

/** The URLs under a folder are neighbours in their table, so one look-up passes them all. */
async function findFolders(segment: Segment, parents: readonly string[]): Promise<Dimension> {
  const { urls } = segment;
  const labels: Label[] = [];
  const sets: number[][] = [[]];
  const ordinalByRank = new Int32Array(urls.count);
  const pacer = new Pacer();
  let steps = 0;
  // An outer parent comes first, so an inner folder can take over the labels that its documents have.
  for (const parent of [...new Set(parents)].sort()) {
    const { start, end } = urls.startingWith(parent);
    for (let rank = start; rank < end; ) {
      if (++steps % URLS_BETWEEN_PAUSES === 0 && pacer.isDue()) await pacer.pause();
      const name = FIRST_FOLDER.exec(urls.keyAt(rank).slice(parent.length))?.[0];
      const next = name ? Math.max(rank + 1, urls.startingWith(parent + name).end) : rank + 1;
      if (name) {
        const label = labels.push(['folder', parent + name]) - 1;
        sets.push([...sets[ordinalByRank[rank]], label]);
        ordinalByRank.fill(sets.length - 1, rank, next);
      }
      rank = next;
    }
  }
  const ordinals = segment.column('urlRanks').map((rank) => ordinalByRank[rank]);
  return { ordinals, sets: new LabelSets(labels, sets) };
}
