/**
 * Norms turn a term's counts in a document into BM25F's weighted count. A segment stores each zone's length,
 * and the averages are those of the documents that the caller may see, so nothing is kept for each caller.
 */
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import { type RankedZone, ZONE_RANKING } from '../../ranking.js';
import { countInZone, type PostingsBatch } from '../segment/postings.js';
import type { Accumulator } from './matches.js';
import type { Leaf } from './snapshot.js';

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
    return count / (this.constant + this.slope * this.lengths[document]);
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

  /** Adds the weighted count of each posting, times the factor. It takes a zone at a time, with no branches. */
  addWeightedCounts(batch: PostingsBatch, factor: number, sums: Accumulator): void {
    const { documents, textCounts, otherCounts, count } = batch;
    const text = this.zones[TEXT_ZONE];
    let zonedCount = 0;
    let anyCounts = 0;
    for (let index = 0; index < count; index++) {
      const document = documents[index];
      const others = otherCounts[index];
      sums.add(document, factor * text.weigh(textCounts[index], document));
      // The few postings that have other zones move to the front.
      documents[zonedCount] = document;
      otherCounts[zonedCount] = others;
      zonedCount += Number(others !== 0);
      anyCounts |= others;
    }
    for (let zone = TEXT_ZONE + 1; anyCounts !== 0 && zone < ZONES.length; zone++) {
      if (countInZone(anyCounts, zone) === 0) continue;
      const norm = this.zones[zone];
      for (let index = 0; index < zonedCount; index++) {
        sums.add(
          documents[index],
          factor * norm.weigh(countInZone(otherCounts[index], zone), documents[index]),
        );
      }
    }
  }
}
