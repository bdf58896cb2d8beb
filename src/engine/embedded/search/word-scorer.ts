/**
 * Scores one word by BM25F. The counts of all its terms, in all zones and in link text, are each multiplied
 * by their norm and added up; that weighted count is then saturated once.
 */
import { ZONES } from '../../../analysis/zones.js';
import type { Deadline } from '../../../core/deadline.js';
import type { QueryZone } from '../../../query/tree.js';
import { zoneCovers } from '../../matching/places.js';
import { OTHER_FORM_WEIGHT, termScore } from '../../ranking.js';
import { END, PostingsCursor } from '../segment/postings.js';
import type { FoundTerm } from './dictionary.js';
import { Accumulator, type Matches, type SparseScores, type Window } from './matches.js';
import { ALL_ZONES, type Norms } from './norms.js';
import type { Scorer } from './scorers.js';
import type { Leaf } from './snapshot.js';

/** Seeking to each wanted document pays only when a term has this many postings for each. */
const POSTINGS_PER_SEEK = 4;
const TERMS_BETWEEN_PAUSES = 64;

/** What the scorers of one word share in all segments. */
export interface WordWeight {
  /** 0 when only the matches are wanted. */
  readonly idf: number;
  readonly zone?: QueryZone;
  /** The word's weighted counts in link text. They raise a match, and never make one. */
  readonly linkText?: SparseScores;
}

function zoneBitsOf(queryZone: QueryZone | undefined): number {
  return ZONES.reduce((bits, _, zone) => (zoneCovers(queryZone, zone) ? bits | (1 << zone) : bits), 0);
}

export class WordScorer implements Scorer {
  readonly cost: number;
  private readonly cursors: PostingsCursor[] = [];
  private readonly zoneBits: number;
  private readonly readsCounts: boolean;
  private nextDocument = 0;

  constructor(
    private readonly terms: readonly FoundTerm[],
    private readonly weight: WordWeight,
    private readonly leaf: Leaf,
    private readonly norms: Norms,
    private readonly deadline: Deadline,
  ) {
    this.cost = terms.reduce((sum, { info }) => sum + info.documentFrequency, 0);
    this.zoneBits = weight.zone ? zoneBitsOf(weight.zone) : ALL_ZONES;
    this.readsCounts = weight.idf > 0 || weight.zone !== undefined;
  }

  earliest(): number {
    return this.nextDocument;
  }

  async match(window: Window, within?: Matches): Promise<Matches> {
    const { terms, weight, deadline } = this;
    const range = within
      ? { start: within.documents[0], end: within.documents[within.count - 1] + 1 }
      : window;
    const sums = Accumulator.take();
    this.nextDocument = END;
    for (let term = 0; term < terms.length; term++) {
      if ((term + 1) % TERMS_BETWEEN_PAUSES === 0 && deadline.isDue()) await deadline.pause();
      this.addTerm(term, range, within, sums);
    }
    weight.linkText?.addTo(sums, this.leaf.base, range, true);
    const matches = sums.drain(range, within);
    if (this.readsCounts) saturate(matches, weight.idf);
    return matches;
  }

  private addTerm(
    term: number,
    { start, end }: Window,
    within: Matches | undefined,
    sums: Accumulator,
  ): void {
    const { segment } = this.leaf;
    const { info, isAsTyped } = this.terms[term];
    this.cursors[term] ??= new PostingsCursor(segment.file, info);
    const cursor = this.cursors[term];
    const formWeight = isAsTyped ? 1 : OTHER_FORM_WEIGHT;
    const expectedPostings = (info.documentFrequency * (end - start)) / segment.documentCount;
    if (within && within.count * POSTINGS_PER_SEEK < expectedPostings)
      this.addAmong(within, cursor, formWeight, sums);
    else if (this.readsCounts) this.addRange(start, end, cursor, formWeight, sums);
    else markRange(start, end, cursor, sums);
    this.nextDocument = Math.min(this.nextDocument, cursor.document);
  }

  private addRange(
    start: number,
    end: number,
    cursor: PostingsCursor,
    formWeight: number,
    sums: Accumulator,
  ) {
    const { norms, zoneBits } = this;
    for (let document = cursor.seek(start); document < end; document = cursor.advance()) {
      const count = norms.weightedCount(cursor, zoneBits);
      if (count > 0) sums.add(document, count * formWeight);
    }
  }

  private addAmong(
    { documents, count }: Matches,
    cursor: PostingsCursor,
    formWeight: number,
    sums: Accumulator,
  ) {
    for (let index = 0; index < count; index++) {
      const document = documents[index];
      if (cursor.seek(document) !== document) continue;
      if (!this.readsCounts) {
        sums.mark(document);
        continue;
      }
      const weightedCount = this.norms.weightedCount(cursor, this.zoneBits);
      if (weightedCount > 0) sums.add(document, weightedCount * formWeight);
    }
  }
}

function markRange(start: number, end: number, cursor: PostingsCursor, sums: Accumulator): void {
  for (let document = cursor.seek(start); document < end; document = cursor.advance()) sums.mark(document);
}

/** Turns weighted counts into scores, in place. */
function saturate({ scores, count }: Matches, idf: number): void {
  for (let index = 0; index < count; index++) scores[index] = Math.fround(termScore(idf, scores[index]));
}
