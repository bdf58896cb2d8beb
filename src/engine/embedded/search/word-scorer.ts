/**
 * Scores one word by BM25F. The counts of all its terms, in all zones and in link text, are each multiplied
 * by their norm and added up; that weighted count is then saturated once.
 */
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import type { QueryZone } from '../../../query/tree.js';
import { zoneCovers } from '../../matching/places.js';
import { OTHER_FORM_WEIGHT } from '../../ranking.js';
import { END, MAX_ZONE_COUNT, PostingsBatch, PostingsCursor, packOtherCounts } from '../segment/postings.js';
import type { FoundTerm } from './dictionary.js';
import {
  Accumulator,
  type Matches,
  SLOT_MASK,
  type SparseScores,
  WINDOW_SIZE,
  type Window,
} from './matches.js';
import { type LeafContext, MATCHES_NOTHING, type Scorer } from './scorers.js';

const TERMS_BETWEEN_PAUSES = 64;

/** What the scorers of one word share in all segments. */
export interface WordWeight {
  /** 0 when only the matches are wanted. */
  readonly idf: number;
  readonly zone?: QueryZone;
  /** The word's weighted counts in link text. They raise a match, and never make one. */
  readonly linkText?: SparseScores;
}

/** Masks that keep a posting's counts in the zones that a query's zone covers, and clear the others. */
interface ZoneMasks {
  readonly text: number;
  readonly others: number;
}

function masksOf(queryZone: QueryZone): ZoneMasks {
  const counts = Int32Array.from(ZONES, (_, zone) => (zoneCovers(queryZone, zone) ? MAX_ZONE_COUNT : 0));
  return { text: counts[TEXT_ZONE] > 0 ? -1 : 0, others: packOtherCounts(counts) };
}

const ALL_WANTED = new Uint8Array(WINDOW_SIZE).fill(1);

// All scorers share these. Neither is kept across a pause.
const batch = new PostingsBatch();
const wantedFlags = new Uint8Array(WINDOW_SIZE);

export function wordScorer(terms: readonly FoundTerm[], weight: WordWeight, context: LeafContext): Scorer {
  return terms.length === 0 ? MATCHES_NOTHING : new WordScorer(terms, weight, context);
}

class WordScorer implements Scorer {
  readonly cost: number = 0;
  private readonly cursors: PostingsCursor[] = [];
  private readonly masks: ZoneMasks | undefined;
  private readonly readsCounts: boolean;
  private nextDocument = 0;

  constructor(
    private readonly terms: readonly FoundTerm[],
    private readonly weight: WordWeight,
    private readonly context: LeafContext,
  ) {
    for (const term of terms) this.cost += term.documentFrequency;
    this.masks = weight.zone && masksOf(weight.zone);
    this.readsCounts = weight.idf > 0 || weight.zone !== undefined;
  }

  earliest(): number {
    return this.nextDocument;
  }

  async match(window: Window, within?: Matches): Promise<Matches> {
    const { weight } = this;
    const { leaf, norms, deadline } = this.context;
    const range = within
      ? { start: within.documents[0], end: within.documents[within.count - 1] + 1 }
      : window;
    const sums = Accumulator.take();
    this.nextDocument = END;
    for (let first = 0; first < this.terms.length; first += TERMS_BETWEEN_PAUSES) {
      if (first > 0 && deadline.isDue()) await deadline.pause();
      this.addTerms(first, range, within, sums);
    }
    const textNorm = norms.zones[TEXT_ZONE];
    weight.linkText?.forEachIn(leaf.base, range, (document, weighted) => {
      if (sums.has(document)) sums.add(document, weighted * textNorm.divisorOf(document));
    });
    const matches = sums.drain(range);
    if (this.readsCounts) textNorm.saturate(matches, weight.idf);
    return matches;
  }

  private addTerms(first: number, range: Window, within: Matches | undefined, sums: Accumulator): void {
    const { terms, cursors } = this;
    if (within) flagWanted(within);
    for (let term = first; term < Math.min(first + TERMS_BETWEEN_PAUSES, terms.length); term++) {
      cursors[term] ??= new PostingsCursor(this.context.leaf.segment.file, terms[term]);
      this.addPostings(cursors[term], terms[term].isAsTyped ? 1 : OTHER_FORM_WEIGHT, range, within, sums);
      this.nextDocument = Math.min(this.nextDocument, cursors[term].document);
    }
  }

  /** With `within`, it skips the blocks that lie between two of its documents. */
  private addPostings(
    cursor: PostingsCursor,
    formWeight: number,
    { start, end }: Window,
    within: Matches | undefined,
    sums: Accumulator,
  ): void {
    let nextWanted = 0;
    for (let target = start; target < end && cursor.seek(target) < end; ) {
      cursor.readDocuments(batch, end, within ? wantedFlags : ALL_WANTED);
      if (this.readsCounts) this.addCounts(cursor, formWeight, sums);
      else for (let index = 0; index < batch.count; index++) sums.mark(batch.documents[index]);
      target = cursor.advance();
      if (!within || target >= end) continue;
      while (within.documents[nextWanted] < target) nextWanted++;
      target = within.documents[nextWanted];
    }
  }

  private addCounts(cursor: PostingsCursor, formWeight: number, sums: Accumulator): void {
    cursor.readCounts(batch);
    if (this.masks) keepInZones(this.masks);
    sums.addEach(batch.documents, batch.textCounts, batch.count, formWeight);
    if (batch.zonedCount > 0) this.context.norms.addOtherCounts(batch, formWeight, sums);
  }
}

function keepInZones({ text, others }: ZoneMasks): void {
  batch.count = keepMasked(batch.documents, batch.textCounts, batch.count, text);
  batch.zonedCount = keepMasked(batch.zonedDocuments, batch.otherCounts, batch.zonedCount, others);
}

/** Masks the counts, drops the documents that have none left, and gives how many stay. */
function keepMasked(documents: Int32Array, counts: Int32Array, count: number, mask: number): number {
  let kept = 0;
  for (let index = 0; index < count; index++) {
    documents[kept] = documents[index];
    counts[kept] = counts[index] & mask;
    if (counts[kept] !== 0) kept++;
  }
  return kept;
}

function flagWanted({ documents, count }: Matches): void {
  wantedFlags.fill(0);
  for (let index = 0; index < count; index++) wantedFlags[documents[index] & SLOT_MASK] = 1;
}
