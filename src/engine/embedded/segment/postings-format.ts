/**
 * The postings of one term, in blocks of `BLOCK_SIZE` documents:
 *
 *     positions | skips | entries
 *
 * - positions, for each document: their differences.
 * - skips, for each block but the last, as three 32-bit numbers: its last document, and where the next
 *   block starts in the entries and in the positions.
 * - entries, for each document: its difference from the one before, then its counts. From the lowest bit,
 *   those are: 1 if it is in other zones than the text; in three bits, how many more bytes its positions
 *   take than its count in the text; and that count. If the three bits are all set, the rest of that excess
 *   follows. If it is in other zones, a bit for each of those follows, and their counts.
 *
 * All numbers but the skips are varints.
 */
export const BLOCK_SIZE = 32;

export const SKIP = { lastDocument: 0, entriesOffset: 4, positionsOffset: 8, size: 12 };

export const HAS_OTHER_ZONES = 1;
export const EXCESS_SHIFT = 1;
export const FULL_EXCESS = 0b111;
export const TEXT_COUNT_SHIFT = 4;

/** Where the postings of a term lie in a segment. */
export interface TermPostings {
  readonly offset: number;
  readonly documentCount: number;
  readonly positionsLength: number;
  readonly entriesLength: number;
}
