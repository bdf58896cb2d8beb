/**
 * Norms turn a term's counts in a document into BM25F's weighted count. A segment stores each zone's length,
 * and the averages are those of the documents that the caller may see, so nothing is kept for each caller.
 */
import { TEXT_ZONE, ZONES } from '../../../analysis/zones.js';
import { type RankedZone, ZONE_RANKING } from '../../ranking.js';
import { countInZone, type PostingsCursor } from '../segment/postings.js';
import type { Leaf } from './snapshot.js';

/** The `fieldNorm` of one zone, which is 1 over a linear function of its length. */
class ZoneNorm {
  private readonly constant: number;
  private readonly slope: number;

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

export const ALL_ZONES = (1 << ZONES.length) - 1;

/** Weighs counts in one segment, by the lengths that it stores and the averages that one caller sees. */
export class Norms {
  readonly zones: readonly ZoneNorm[];
  private readonly text: ZoneNorm;

  /** `averageLengths` has one for each of `ZONES`, and then one for link text. */
  constructor({ live, segment }: Leaf, averageLengths: readonly number[]) {
    this.zones = live.holdsLinkText
      ? [new ZoneNorm('anchor', segment.column('textLengths'), averageLengths[ZONES.length])]
      : segment
          .zoneLengths()
          .map((lengths, zone) => new ZoneNorm(ZONES[zone], lengths, averageLengths[zone]));
    this.text = this.zones[TEXT_ZONE];
  }

  /** Of the document that the cursor stands on. `zoneBits` has a bit for each zone that counts. */
  weightedCount(cursor: PostingsCursor, zoneBits = ALL_ZONES): number {
    const inText = zoneBits & (1 << TEXT_ZONE) ? this.text.weigh(cursor.textCount(), cursor.document) : 0;
    const otherCounts = cursor.otherCounts();
    return otherCounts === 0 ? inText : inText + this.weighOthers(otherCounts, cursor.document, zoneBits);
  }

  private weighOthers(otherCounts: number, document: number, zoneBits: number): number {
    let sum = 0;
    for (let zone = TEXT_ZONE + 1; zone < ZONES.length; zone++) {
      const count = countInZone(otherCounts, zone);
      if (count > 0 && zoneBits & (1 << zone)) sum += this.zones[zone].weigh(count, document);
    }
    return sum;
  }
}
