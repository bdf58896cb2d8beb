/**
 * Counts facets. A dimension gives each document of a segment an ordinal that stands for some labels, so a
 * match costs one increment for each dimension, and the labels are looked at only at the end.
 */
import { LRUCache } from 'lru-cache';
import { Pacer } from '../../../core/pacer.js';
import type { FacetField, Facets } from '../../engine.js';
import { commonestValues, isFacetField, type Label } from '../../fields.js';
import type { Dimension } from '../segment/columns.js';
import type { Segment } from '../segment/segment.js';
import type { ScoredDocument } from './collectors.js';
import type { Matches } from './matches.js';
import type { Leaf } from './snapshot.js';

interface Bucket {
  count: number;
  /** The set of copies that counted last, so that each counts once. */
  countedBy?: readonly ScoredDocument[];
}

/** The counts of one dimension in one segment, by ordinal. */
class Tally {
  readonly counts = new Map<number, number>();
  readonly bucketsByOrdinal = new Map<number, Bucket[]>();

  constructor(readonly dimension: Dimension) {}

  add({ documents, count }: Matches): void {
    const { ordinals, values } = this.dimension;
    if (values.length > windowCounts.length) windowCounts = new Int32Array(values.length);
    const counts = windowCounts;
    const seen: number[] = [];
    // Neighbouring documents mostly share their labels, so they are counted in runs.
    for (let start = 0, end = 0; start < count; start = end) {
      const ordinal = ordinals[documents[start]];
      end = values.length === 1 ? count : start + 1;
      while (end < count && ordinals[documents[end]] === ordinal) end++;
      if (counts[ordinal] === 0) seen.push(ordinal);
      counts[ordinal] += end - start;
    }
    for (const ordinal of seen) {
      this.counts.set(ordinal, (this.counts.get(ordinal) ?? 0) + counts[ordinal]);
      counts[ordinal] = 0;
    }
  }
}

/** By ordinal. Between calls it is all zeros. */
let windowCounts = new Int32Array(0);

export class FacetCollector {
  private readonly tallies = new Map<Leaf, Tally[]>();
  /** By field and value. A field that is no facet has none. */
  private readonly buckets = new Map<string, Map<string, Bucket> | undefined>();

  constructor(private readonly dimensionsOf: (leaf: Leaf) => Dimension[]) {}

  collect(leaf: Leaf, matches: Matches): void {
    for (const tally of this.talliesOf(leaf)) tally.add(matches);
  }

  /** Copies count once under each value that any of them has. */
  collectCopies(copies: readonly ScoredDocument[]): void {
    for (const { leaf, document } of copies) {
      for (const tally of this.talliesOf(leaf)) {
        for (const bucket of this.bucketsOf(tally, tally.dimension.ordinals[document])) {
          if (bucket.countedBy !== copies) bucket.count++;
          bucket.countedBy = copies;
        }
      }
    }
  }

  finish(): Facets {
    for (const tallies of this.tallies.values()) {
      for (const tally of tallies) {
        for (const [ordinal, count] of tally.counts) {
          for (const bucket of this.bucketsOf(tally, ordinal)) bucket.count += count;
        }
      }
    }
    const facets: Facets = {};
    for (const field of [...this.buckets.keys()].sort()) {
      const counts = new Map<string, number>();
      for (const [value, { count }] of this.buckets.get(field) ?? []) counts.set(value, count);
      if (counts.size > 0) facets[field as FacetField] = commonestValues(counts);
    }
    return facets;
  }

  private talliesOf(leaf: Leaf): Tally[] {
    let tallies = this.tallies.get(leaf);
    if (!tallies) {
      tallies = this.dimensionsOf(leaf).map((dimension) => new Tally(dimension));
      this.tallies.set(leaf, tallies);
    }
    return tallies;
  }

  private bucketsOf({ dimension, bucketsByOrdinal }: Tally, ordinal: number): Bucket[] {
    let buckets = bucketsByOrdinal.get(ordinal);
    if (buckets) return buckets;
    buckets = [];
    for (const [field, value] of dimension.values[ordinal]) {
      if (!this.buckets.has(field)) this.buckets.set(field, isCounted(field) ? new Map() : undefined);
      const byValue = this.buckets.get(field);
      if (!byValue) continue;
      const bucket = byValue.get(value) ?? { count: 0, countedBy: undefined };
      byValue.set(value, bucket);
      buckets.push(bucket);
    }
    bucketsByOrdinal.set(ordinal, buckets);
    return buckets;
  }
}

function isCounted(field: string): boolean {
  return field === 'area' || field === 'folder' || isFacetField(field);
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
  const values: (readonly Label[])[] = [[]];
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
        values.push([...values[ordinalByRank[rank]], ['folder', parent + name]]);
        ordinalByRank.fill(values.length - 1, rank, next);
      }
      rank = next;
    }
  }
  return { values, ordinals: segment.column('urlRanks').map((rank) => ordinalByRank[rank]) };
}
