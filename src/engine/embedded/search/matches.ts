import { MEGABYTE } from '../../../core/limits.js';

/**
 * Documents in ascending order, each with a number: a weighted count or a score. Valid up to `count`.
 * The parts of a score are rounded to single precision, so their sum does not depend on their order.
 */
export interface Matches {
  readonly documents: Int32Array;
  readonly scores: Float64Array;
  count: number;
}

const ARENA_BYTES = 16 * MEGABYTE;
const ALIGNMENT = Float64Array.BYTES_PER_ELEMENT;

// Searches take their arrays from one arena, which is used again whenever none is running. New buffers
// for every search would set off the garbage collector more than all else together.
const arena = new ArrayBuffer(ARENA_BYTES);
let arenaUsed = 0;
let runningSearches = 0;

/** All use of the arena's arrays must happen within this. */
export async function usingMatches<Result>(search: () => Promise<Result>): Promise<Result> {
  runningSearches++;
  try {
    return await search();
  } finally {
    if (--runningSearches === 0) arenaUsed = 0;
  }
}

/** Gives the offset of so many bytes of the arena, or undefined if it is full. */
function takeFromArena(bytes: number): number | undefined {
  const offset = arenaUsed;
  if (offset + bytes > ARENA_BYTES) return undefined;
  arenaUsed += Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
  return offset;
}

/** The array is not cleared. */
export function allocateIntegers(length: number): Int32Array {
  const offset = takeFromArena(length * Int32Array.BYTES_PER_ELEMENT);
  return offset === undefined ? new Int32Array(length) : new Int32Array(arena, offset, length);
}

/** The arrays are not cleared. */
export function allocateMatches(capacity: number): Matches {
  const offset = takeFromArena(capacity * Float64Array.BYTES_PER_ELEMENT);
  const scores =
    offset === undefined ? new Float64Array(capacity) : new Float64Array(arena, offset, capacity);
  return { documents: allocateIntegers(capacity), scores, count: 0 };
}

/** For matches that outlive a search. */
export function lastingMatches(capacity: number): Matches {
  return { documents: new Int32Array(capacity), scores: new Float64Array(capacity), count: 0 };
}

export function append(matches: Matches, document: number, score: number): void {
  matches.documents[matches.count] = document;
  matches.scores[matches.count++] = score;
}

/** The index of the first match whose document is at least this one. */
export function indexAtLeast({ documents, count }: Matches, document: number): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (documents[middle] < document) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function scoreIn(matches: Matches, document: number): number | undefined {
  const index = indexAtLeast(matches, document);
  return index < matches.count && matches.documents[index] === document ? matches.scores[index] : undefined;
}

export function keepThoseIn(target: Matches, others: Matches): void {
  retain(target, others, true);
}

export function dropThoseIn(target: Matches, others: Matches): void {
  retain(target, others, false);
}

function retain(target: Matches, others: Matches, keepsShared: boolean): void {
  const { documents, scores, count } = target;
  let kept = 0;
  let other = 0;
  for (let index = 0; index < count; index++) {
    const document = documents[index];
    while (other < others.count && others.documents[other] < document) other++;
    const isShared = other < others.count && others.documents[other] === document;
    if (isShared !== keepsShared) continue;
    documents[kept] = document;
    scores[kept++] = scores[index];
  }
  target.count = kept;
}

/** Adds the scores that the target's documents have in the source. */
export function addScores(target: Matches, source: Matches): void {
  let other = 0;
  for (let index = 0; index < target.count; index++) {
    const document = target.documents[index];
    while (other < source.count && source.documents[other] < document) other++;
    if (other === source.count) return;
    if (source.documents[other] === document) target.scores[index] += source.scores[other];
  }
}

export function multiplyScores({ scores, count }: Matches, factor: number): void {
  for (let index = 0; index < count; index++) scores[index] = Math.fround(scores[index] * factor);
}

/** A copy of those whose score is at least `least` and less than `beyond`. */
export function scoringBetween(
  { documents, scores, count }: Matches,
  least: number,
  beyond = Number.POSITIVE_INFINITY,
): Matches {
  const kept = allocateMatches(count);
  for (let index = 0; index < count; index++) {
    if (scores[index] >= least && scores[index] < beyond) append(kept, documents[index], scores[index]);
  }
  return kept;
}

/** The documents at these indexes, with scores of 0. */
export function subsetAt(matches: Matches, indexes: readonly number[]): Matches {
  const subset = allocateMatches(indexes.length);
  for (const index of Int32Array.from(indexes).sort()) append(subset, matches.documents[index], 0);
  return subset;
}
