/** Chooses which segments to merge: a tiered policy, as in Lucene. */
import { MEGABYTE } from '../../../core/limits.js';

/** Segments within this factor of each other's size form a tier, and this many of one tier are merged. */
const TIER_FACTOR = 8;
const SMALLEST_TIER_BYTES = MEGABYTE / 4;
/** Bounds the time, memory and spare disk that one merge needs. */
const MAX_MERGED_BYTES = 1024 * MEGABYTE;
/** A segment with a greater share of deleted documents, or of changed ACLs, is rewritten. */
const MAX_STALE_SHARE = 0.3;

export interface SegmentSize {
  readonly bytes: number;
  readonly deletedShare: number;
  readonly updatedShare?: number;
}

function liveBytes({ bytes, deletedShare }: SegmentSize): number {
  return bytes * (1 - deletedShare);
}

function tierOf(segment: SegmentSize): number {
  return Math.floor(Math.log(Math.max(1, liveBytes(segment) / SMALLEST_TIER_BYTES)) / Math.log(TIER_FACTOR));
}

/** As many of the first segments as fit into one. */
function fitting<Segment extends SegmentSize>(segments: readonly Segment[]): Segment[] {
  let bytes = 0;
  return segments.filter((segment, index) => {
    bytes += liveBytes(segment);
    return index === 0 || bytes <= MAX_MERGED_BYTES;
  });
}

/** The segments to merge next, or none. Each document is rewritten about once for each tier. */
export function chooseMerge<Segment extends SegmentSize>(segments: readonly Segment[]): Segment[] {
  const smallestFirst = segments.toSorted((first, second) => liveBytes(first) - liveBytes(second));
  // Full-grown segments do not count, or each new one would be merged at once with the last.
  const growing = smallestFirst.filter((segment) => liveBytes(segment) <= MAX_MERGED_BYTES / 2);
  for (const tier of new Set(growing.map(tierOf))) {
    const peers = growing.filter((segment) => tierOf(segment) === tier);
    if (peers.length >= TIER_FACTOR) return fitting(peers);
  }
  const isStale = ({ deletedShare, updatedShare = 0 }: Segment) =>
    Math.max(deletedShare, updatedShare) > MAX_STALE_SHARE;
  return fitting(smallestFirst.filter(isStale));
}
