/**
 * Norms turn a term's counts in a document into BM25F's weighted count. A segment stores each zone's length,
 * and the averages are those of the documents that the caller may see, so nothing is kept for each caller.
 */
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import { type RankedZone, termScore, ZONE_RANKING } from '../../ranking.js';
import { countInZone, type PostingsBatch } from '../segment/postings.js';
import type { Leaf } from './corpus.js';
import type { Accumulator, Matches } from './matches.js';

/** The `fieldNorm` of one zone, which is 1 over a linear function of its length. */
class ZoneNorm {
  private readonly constant: number = 0;
  private readonly slope: number = 0;

  constructor(
    zone: RankedZone,
    private readonly lengths: Int32Array,
    averageLength: number,
  ) {
    const { weight, b } = ZONE_RANKING[zone];
    this.constant = (1 - b) / weight;
    this.slope = b / (weight * averageLength);
  }

  weigh(count: number, document: number): number {
    return count / this.divisorOf(document);
  }

  divisorOf(document: number): number {
    return this.constant + this.slope * this.lengths[document];
  }

  /** Turns counts in this zone into a word's scores, in place. */
  saturate({ documents, scores, count }: Matches, idf: number): void {
    const { constant, slope, lengths } = this;
    for (let index = 0; index < count; index++) {
      const weighted = scores[index] / (constant + slope * lengths[documents[index]]);
      scores[index] = Math.fround(termScore(idf, weighted));
    }
  }
}

/** Weighs counts in one segment, by the lengths that it stores and the averages that one caller sees. */
export class Norms {
  readonly zones: readonly ZoneNorm[];

  /** `averageLengths` has one for each of `ZONES`, and then one for link text. */
  constructor({ live, segment }: Leaf, averageLengths: readonly number[]) {
    this.zones = live.holdsLinkText
      ? [new ZoneNorm('anchor', segment.column('textLengths'), averageLengths[ZONES.length])]
      : segment
          .zoneLengths()
          .map((lengths, zone) => new ZoneNorm(ZONES[zone], lengths, averageLengths[zone]));
  }

  /** Adds the batch's counts in other zones, each as the count in the text that would weigh as much. */
  addOtherCounts(
    { zonedDocuments, otherCounts, zonedCount }: PostingsBatch,
    factor: number,
    sums: Accumulator,
  ): void {
    const { zones } = this;
    for (let index = 0; index < zonedCount; index++) {
      const document = zonedDocuments[index];
      let weighted = 0;
      for (let zone = TEXT_ZONE + 1; zone < zones.length; zone++) {
        const count = countInZone(otherCounts[index], zone);
        if (count > 0) weighted += zones[zone].weigh(count, document);
      }
      sums.add(document, factor * weighted * zones[TEXT_ZONE].divisorOf(document));
    }
  }
}
